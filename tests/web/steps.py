"""What a visitor does on the site."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support.browser import DESKTOP


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(scope, name):
    scope.get_by_role("link", name=name, exact=True).click()


def arrive(browser, url, name, device=DESKTOP):
    page = browser.open(url, device)
    press(page, "Change name")
    page.get_by_role("dialog").get_by_label("Name").fill(name)
    press(page, "Save")
    expect(page.locator(".me bdi")).to_have_text(name)
    expect(page.locator("dialog")).to_have_count(0)
    return page


def game(page, title):
    return page.get_by_role("article", name=title)


def open_room(page, title, options=None, tick=()):
    """Returns the room's link."""
    press(game(page, title), "New room")
    dialog = page.get_by_role("dialog")
    for label, value in (options or {}).items():
        dialog.get_by_label(label).fill(str(value))
    for label in tick:
        dialog.get_by_label(label).check()
    press(dialog, "Create")
    page.wait_for_url("**/r/*")
    expect(page.locator("dialog")).to_have_count(0)
    return page.url


def duel(browser, server, title="Tic-tac-toe", options=None):
    ann = arrive(browser, server.url, "Ann")
    return ann, browser.open(open_room(ann, title, options))


def cell(page, number):
    return page.locator(".board button").nth(number)


def play(first, second, cells):
    """Takes turns at tic-tac-toe. A click waits until its cell is open to that player."""
    for turn, number in enumerate(cells):
        cell((first, second)[turn % 2], number).click()


def expect_board(page, marks):
    for number, mark in enumerate(marks):
        label = f"Cell {number + 1}: {'empty' if mark == '.' else mark}"
        expect(cell(page, number)).to_have_attribute("aria-label", label)


def verdict(page):
    return page.locator(".verdict")


@contextmanager
def showing(page, text):
    """Expects the block to bring up a passing notice, which a slow machine could overlook."""
    page.evaluate(
        """(text) => {
            const look = () => document.body.textContent.includes(text) && (window.shown = text);
            const changes = {subtree: true, childList: true, characterData: true};
            new MutationObserver(look).observe(document.body, changes);
        }""",
        text,
    )
    yield
    page.wait_for_function("(text) => window.shown === text", arg=text)


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text[:-1])
    page.keyboard.type(text[-1] + "\n")
