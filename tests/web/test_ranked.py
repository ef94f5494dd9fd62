import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE
from tests.support.server import Server
from tests.web.steps import arrive, cell, follow, game, play, press, verdict

RATING = re.compile(r"\d{3,4} [+−]\d+")


def test_a_ranked_duel_moves_ratings_the_leaderboard_and_the_chart(browser, server):
    ann, bob = arrive(browser, server.url, "Ann"), arrive(browser, server.url, "Bob")
    for page in ann, bob:
        press(game(page, "Rock, paper, scissors"), "Ranked")
    for next_step in "Rematch", "Leave":
        for score in "123":
            press(ann, "Rock")
            press(bob, "Scissors")
            for page in ann, bob:
                expect(page.locator(".side.won .score")).to_have_text(score)
        expect(verdict(ann)).to_have_text("You won!")
        expect(bob.locator(".standings td:last-child")).to_have_text([RATING, RATING])
        expect(bob.locator(".standings tr", has_text="Bob")).to_contain_text("−")
        for page in ann, bob:
            press(page, next_step)

    follow(bob, "Leaderboard")
    follow(bob, "Rock, paper, scissors")
    expect(bob.locator(".standings .name")).to_have_text(["Ann", "Bob"])
    follow(bob.locator(".standings"), "Ann")
    expect(bob.get_by_role("img", name=re.compile("Rating from .* over 2 matches"))).to_be_visible()


def test_a_new_match_is_ranked_when_rematches_no_longer_are(browser, server):
    pages = ann, bob = arrive(browser, server.url, "Ann"), arrive(browser, server.url, "Bob")
    for page in pages:
        press(game(page, "Tic-tac-toe"), "Ranked")
    for page in pages:
        expect(cell(page, 0)).to_be_visible()
    first, second = pages if cell(ann, 0).is_enabled() else (bob, ann)
    for number in range(1, 7):
        play(first, second, [0, 3, 1, 4, 2])
        expect(verdict(ann)).to_be_visible()
        expect(ann.get_by_text("Rematches are no longer rated")).to_have_count(int(number >= 5))
        for page in pages if number < 6 else ():
            press(page, "Rematch")
        first, second = second, first
    press(ann, "New match")
    expect(ann.get_by_text("Finding a ranked match")).to_be_visible()


def test_four_players_go_from_arrival_to_a_finished_brawl_and_its_ratings(browser):
    with Server(Path(__file__).with_name("games") / "short_brawl.py") as server:
        devices = {"Ann": DESKTOP, "Bob": PHONE, "Cy": PHONE, "Di": PHONE}
        pages = [arrive(browser, server.url, name, device) for name, device in devices.items()]
        for page in pages:
            press(game(page, "Brawl"), "Ranked")
        for number, page in enumerate(pages):
            expect(page.locator(".holder")).to_have_count(number)
            expect(page.locator(".character:disabled")).to_have_count(number)
            page.locator(".character").nth(number).click()
        for page in pages:
            press(page, "Ready")
        for page in pages:
            expect(page.locator("canvas")).to_be_visible()
            page.keyboard.press("ArrowRight")
        for page in pages:
            expect(page.locator(".standings td:last-child")).to_have_text([RATING] * 4)
        follow(pages[0], "Leaderboard")
        expect(pages[0].locator(".leaderboard-screen .name")).to_have_count(4)
