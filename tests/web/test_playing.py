import re

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.server import Server
from tests.web.steps import (
    arrive,
    cell,
    duel,
    expect_board,
    follow,
    game,
    open_room,
    play,
    press,
    showing,
    verdict,
)


def test_two_pages_play_a_series_and_one_is_reloaded_mid_game(browser, server):
    ann, bob = duel(browser, server)
    play(ann, bob, [0, 3, 1])
    bob.reload()
    expect_board(bob, "XX.O.....")
    expect(bob.get_by_role("timer")).to_have_text(re.compile(r"[1-9]\d s"))
    play(bob, ann, [4, 2])
    expect(verdict(ann)).to_have_text("You won!")
    expect(verdict(bob)).to_have_text("Ann won")

    press(ann, "Rematch")
    expect(bob.get_by_text("Ann wants a rematch.")).to_be_visible()
    press(bob, "Rematch")
    expect_board(bob, ".........")
    expect(ann.get_by_title("Matches won")).to_have_text(["1", "0"])
    bob.keyboard.press("5")
    expect_board(ann, "....O....")

    press(bob, "Leave")
    press(bob.get_by_role("dialog"), "Leave")
    expect(ann.get_by_text("Your opponent has left.")).to_be_visible()
    expect(game(bob, "Tic-tac-toe")).to_be_visible()


def test_pages_say_that_they_reconnect_and_play_on_after_a_crash(browser):
    with Server() as server:
        ann, bob = duel(browser, server)
        watcher = browser.open(ann.url + "?watch")
        play(ann, bob, [0, 3])
        expect_board(watcher, "X..O.....")
        expect_board(ann, "X..O.....")
        server.kill()
        expect(ann.get_by_text("Reconnecting…")).to_be_visible()
        cell(ann, 1).click()
        server.start()
        play(bob, ann, [4, 2])
        expect(verdict(watcher)).to_have_text("Ann won")


def test_two_tabs_are_two_players_and_a_closed_tab_comes_back(browser, server):
    ann = arrive(browser, server.url, "Ann")
    link = open_room(ann, "Tic-tac-toe")
    bob = browser.open(link, beside=ann)
    play(ann, bob, [0, 3])
    ann.goto("about:blank")
    bob.wait_for_function("() => JSON.parse(Object.values(localStorage))[0].heldUntil < Date.now()")
    again = browser.open(server.url, beside=bob)
    expect(again).to_have_url(link)
    play(again, bob, [1])
    expect_board(bob, "XX.O.....")


def test_a_duplicated_tab_takes_over_and_the_first_can_take_it_back(browser, server):
    ann = arrive(browser, server.url, "Ann")
    with ann.expect_popup() as opened:
        ann.evaluate("open(location.href)")
    expect(ann.get_by_role("heading", name="You are playing elsewhere")).to_be_visible()
    press(ann, "Play here")
    expect(opened.value.get_by_role("heading", name="You are playing elsewhere")).to_be_visible()
    expect(ann.get_by_text("You are Ann.")).to_be_visible()


def test_a_hand_stays_hidden_until_both_have_thrown(browser, server):
    ann, bob = duel(browser, server, "Rock, paper, scissors", {"Rounds to win": 1})
    press(ann, "Paper")
    expect(bob.get_by_text("Thrown")).to_be_visible()
    expect(bob.get_by_role("img", name="hidden")).to_have_count(2)
    bob.keyboard.press("r")
    expect(bob.get_by_text("Ann took the round: paper beats rock.")).to_be_visible()
    expect(verdict(ann)).to_have_text("You won!")


def test_the_link_of_a_full_room_makes_a_spectator(browser, server):
    ann, bob = duel(browser, server)
    play(ann, bob, [4])
    watcher = browser.open(ann.url, PHONE)
    expect_board(watcher, "....X....")
    expect(cell(watcher, 0)).to_be_disabled()
    expect(ann.get_by_text("2 players, 1 watching")).to_be_visible()
    watcher.reload()
    play(bob, ann, [0])
    expect_board(watcher, "O...X....")


def test_a_typed_code_works_and_a_wrong_one_is_explained(browser, server):
    ann = arrive(browser, server.url, "Ann")
    code = open_room(ann, "Tic-tac-toe").split("/")[-1]
    bob = browser.open(server.url + "/r/nowhere")
    expect(bob.get_by_role("alert")).to_contain_text("There is no room")
    follow(bob, "All games")
    bob.get_by_label("Room code").fill(f" {code[:2].lower()} {code[2:]} ")
    bob.keyboard.press("Enter")
    expect(bob).to_have_url(ann.url)
    expect_board(bob, ".........")


def test_a_spectators_link_can_be_pasted_as_a_code(browser, server):
    ann = arrive(browser, server.url, "Ann")
    link = open_room(ann, "Tic-tac-toe")
    bob = browser.open(server.url)
    bob.get_by_label("Room code").fill(f"{link}?watch")
    bob.keyboard.press("Enter")
    expect(bob).to_have_url(link)


def test_a_host_screen_takes_no_seat_and_can_kick(browser, server):
    screen = browser.open(server.url)
    bob = browser.open(open_room(screen, "Tic-tac-toe", tick=["Host screen"]))
    with showing(bob, "The host removed you."):
        press(screen, "Kick")
    expect(screen.get_by_text("Free seat")).to_have_count(2)
    screen.wait_for_function("() => document.querySelector('.qr').naturalWidth > 0")


def test_a_replay_is_stepped_through_from_a_seat_and_as_a_spectator(browser, server):
    ann, bob = duel(browser, server, "Rock, paper, scissors", {"Rounds to win": 1})
    press(ann, "Paper")
    expect(bob.get_by_text("Thrown")).to_be_visible()
    press(bob, "Rock")
    follow(ann, "Replay")
    press(ann, "Step forward")
    expect(ann.get_by_role("img", name="paper", exact=True)).to_be_visible()

    stranger = browser.open(ann.url)
    press(stranger, "Step forward")
    expect(stranger.get_by_text("Thrown")).to_be_visible()
    expect(stranger.get_by_role("img", name="hidden")).to_have_count(2)
    press(stranger, "Play")
    expect(stranger.get_by_text("Ann won")).to_be_visible()
    stranger.keyboard.press("ArrowLeft")
    expect(stranger.get_by_text("Ann won")).to_be_hidden()


def test_a_lone_visitor_plays_a_bot_by_keyboard_and_the_focus_stays(browser, server):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("(element) => element === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError("Tab never gets there.")

    page = browser.open(server.url)
    expect(page.locator(".me")).to_be_visible()
    tab_to(game(page, "Tic-tac-toe").get_by_role("button", name="Play a bot"))
    tab_to(cell(page, 4))
    expect(page.locator("[data-mark=O]")).to_have_count(1)
    expect(cell(page, 4)).to_be_focused()
