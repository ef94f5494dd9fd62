import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE
from tests.web.steps import (
    arrive,
    duel,
    follow,
    game,
    open_room,
    play,
    press,
    say,
    showing,
    verdict,
)

MARKUP = "<img src=x><b id=x>b</b>"


def test_the_lobby_shows_people_typing_chat_and_rooms_as_they_come(browser, server):
    ann = arrive(browser, server.url, "Ann")
    say(ann, "Anyone here?")
    expect(ann.get_by_role("log")).to_contain_text("Anyone here?")
    bob = arrive(browser, server.url, "Bob")
    expect(bob.get_by_role("log")).to_contain_text("Ann Anyone here?")
    expect(ann.get_by_role("list", name="Online")).to_contain_text("Bob")
    with showing(ann, "Bob is typing…"):
        bob.get_by_label("Message", exact=True).fill("Y")

    link = open_room(bob, "Tic-tac-toe")
    expect(ann.get_by_role("log")).to_contain_text("Bob opened Tic-tac-toe")
    ann.locator(f".rooms [href='r/{link.split('/')[-1]}']").click()
    expect(ann).to_have_url(link)
    say(ann, "Good luck")
    expect(bob.get_by_role("log")).to_contain_text("Ann Good luck")
    expect(bob.get_by_role("log")).not_to_contain_text("Anyone here?")


def test_markup_in_names_and_chat_stays_text(browser, server):
    def expect_text(scope):
        expect(scope).to_contain_text(MARKUP)
        expect(bob.locator("#x, [src=x]")).to_have_count(0)

    ann, bob = arrive(browser, server.url, MARKUP), arrive(browser, server.url, "Bob")
    say(ann, MARKUP + "!")
    expect_text(bob.locator(".line p > bdi").last)
    link = open_room(ann, "Tic-tac-toe")
    expect_text(bob.locator(".rooms"))
    bob.goto(link)
    expect_text(bob.locator(".tictactoe"))
    play(ann, bob, [0, 3, 1, 4, 2])
    expect_text(verdict(bob))
    follow(bob.locator(".standings"), MARKUP)
    expect_text(bob.locator(".person h1"))


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_chat_input_stays_at_the_bottom_and_nothing_overflows(browser, server, device):
    def check():
        assert page.evaluate("""() => {
            const input = document.querySelector(".composer input");
            const {left, right, top, bottom} = input.getBoundingClientRect();
            const main = document.querySelector("main");
            return {
                low: innerHeight - 20 < bottom && bottom <= innerHeight,
                free: document.elementFromPoint((left + right) / 2, (top + bottom) / 2) === input,
                fits: [main, document.body].every((box) => box.scrollWidth <= box.clientWidth),
            };
        }""") == {"low": True, "free": True, "fits": True}

    page = arrive(browser, server.url, "W" * 32, device)
    say(page, "W" * 500)
    expect(page.get_by_role("log")).to_contain_text("W" * 500)
    check()
    open_room(page, "Brawl")
    press(page, "Add a bot")
    page.locator(".character").first.click()
    check()
    press(page, "Ready")
    expect(page.locator("canvas")).to_be_visible()
    check()


def test_a_refused_chat_line_is_explained_and_kept(browser, server):
    ann = browser.open(server.url)
    with showing(ann, "at most 500 characters"):
        say(ann, "x" * 501)
    expect(ann.get_by_label("Message", exact=True)).to_have_value("x" * 501)


def test_a_search_can_be_cancelled_and_a_party_plays_together(browser, server):
    ann = arrive(browser, server.url, "Ann")
    press(game(ann, "Tic-tac-toe"), "Play")
    expect(ann.get_by_text("Finding a match")).to_be_visible()
    press(ann, "Cancel")
    expect(ann.get_by_text("Finding a match")).to_be_hidden()

    press(ann, "Start a party")
    bob = browser.open(ann.get_by_label("Link").input_value())
    expect(ann.locator(".members li")).to_have_count(2)
    press(game(ann, "Tic-tac-toe"), "Play")
    expect(bob.locator(".seat-strip")).to_contain_text("Ann")


def test_a_guest_registers_logs_in_elsewhere_logs_out_and_deletes(browser, server):
    def submit(page, card, password):
        section = page.get_by_role("region", name=card)
        section.get_by_label("Username").fill("Carol")
        section.get_by_label("Password").fill(password)
        press(section, card)
        return section

    first, rival = duel(browser, server)
    play(first, rival, [0, 3, 1, 4, 2])
    press(rival, "Leave")
    expect(first.get_by_text("Your opponent has left.")).to_be_visible()
    first.get_by_title("Your account").click()
    expect(submit(first, "Register", "short").get_by_role("alert")).to_contain_text("8")
    submit(first, "Register", "long enough")
    press(first, "Log out")
    expect(first.get_by_role("heading", name="You are logged out")).to_be_visible()
    press(first, "Back to the hall")
    expect(first.locator(".me bdi")).to_have_text(re.compile(r"\w+ \w+"))

    second = browser.open(server.url + "/account")
    expect(submit(second, "Log in", "not the one").get_by_role("alert")).not_to_be_empty()
    submit(second, "Log in", "long enough")
    expect(second.locator(".me bdi")).to_have_text("Carol")
    second.get_by_title("Your account").click()
    follow(second, "My record")
    expect(second.get_by_role("region", name="Matches")).to_contain_text("Won")
    second.go_back()
    change = second.get_by_role("region", name="Password")
    change.get_by_label("Password").fill("long enough")
    change.get_by_label("New one").fill("longer still")
    press(change, "Change")
    expect(second.get_by_text("Your password is changed.")).to_be_visible()
    press(second, "Delete account")
    second.get_by_role("dialog").get_by_label("Password").fill("longer still")
    press(second.get_by_role("dialog"), "Delete")
    expect(second.get_by_role("heading", name="Your account is deleted")).to_be_visible()
