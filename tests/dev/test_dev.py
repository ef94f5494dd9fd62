"""`playhall new`, then `playhall dev` and its playground in Chromium, as an author uses them."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from playhall.cli import main
from tests.support.browser import chromium
from tests.support.server import Server


@pytest.fixture(scope="module")
def launched():
    with chromium() as browser:
        yield browser


@pytest.fixture
def dev(launched, tmp_path):
    @contextmanager
    def start(*flags):
        main(["new", str(tmp_path / "pig"), *flags])
        with Server(tmp_path / "pig", command=("-m", "playhall", "dev")) as server:
            page = launched.open(server.wait_for(r"The playground is at (\S+)")[1])
            expect(view(page, "Spectator")).to_be_visible()
            yield page
            launched.reset()

    return start


@pytest.fixture
def edit(tmp_path):
    def save(old, new, name="game.py"):
        file = tmp_path / "pig" / name
        assert old in file.read_text()
        # In one step, or a slow machine could reload the file while it is empty.
        file.with_suffix(".new").write_text(file.read_text().replace(old, new))
        file.with_suffix(".new").replace(file)

    return save


def seat(page, name):
    return page.get_by_role("region", name=name, exact=True)


def view(page, name="Seat 0"):
    return seat(page, name).get_by_label("View", exact=True)


def send(page, name, action):
    seat(page, name).get_by_role("button", name=action, exact=True).click()


def test_saved_rules_take_over_the_match_and_broken_ones_do_not(dev, edit, tmp_path):
    with dev() as page:
        (tmp_path / "pig" / "loaded.py").write_text("DIE = 5\n")
        edit("TURN_SECONDS = 120", "TURN_SECONDS = 120\nfrom loaded import DIE")
        edit("ctx.random.randint(1, 6)", "DIE")
        edit("self.pot, self.die)", "self.pot, self.die or -DIE)")
        expect(view(page)).to_contain_text('"die": -5')
        send(page, "Seat 0", "Roll")
        expect(view(page, "Seat 1")).to_contain_text('"pot": 5')

        edit("def bank(", "def bank((")
        expect(page.get_by_text(re.compile(r"SyntaxError.*game.py, line \d+"))).to_be_visible()
        send(page, "Seat 0", "Roll")
        expect(view(page)).to_contain_text('"pot": 10')

        edit("DIE = 5", "DIE = 4", "loaded.py")
        edit("def bank((", "def keep(")
        expect(seat(page, "Seat 0").get_by_role("button", name="Keep")).to_be_visible()
        expect(page.get_by_text("SyntaxError")).to_be_hidden()
        send(page, "Seat 0", "Roll")
        expect(view(page)).to_contain_text('"pot": 14')

        page.reload()
        expect(view(page, "Spectator")).to_contain_text('"pot": 14')


def test_a_bug_in_play_is_shown_with_its_line_and_a_misfit_starts_a_new_match(dev, edit):
    with dev() as page:
        edit(
            "    def pass_turn(",
            "    @action\n    def oops(self, ctx, seat):\n        1 / 0\n\n    def pass_turn(",
        )
        send(page, "Seat 1", "Oops")
        expect(page.get_by_text(re.compile(r"ZeroDivisionError.*in oops: 1 / 0"))).to_be_visible()
        edit("pot", "stake")
        expect(page.get_by_text("The match does not fit the new code")).to_be_visible()
        expect(view(page, "Spectator")).to_contain_text('"stake": 0')


def test_a_match_that_could_not_start_starts_once_the_bug_is_mended(dev, edit):
    with dev() as page:
        edit("ctx.opener", "ctx.opner")
        edit("def bank(", "def keep(")
        expect(seat(page, "Seat 0").get_by_role("button", name="Keep")).to_be_visible()
        page.get_by_role("button", name="New match").click()
        expect(page.get_by_text("The match is void")).to_be_visible()
        edit("ctx.opner", "1")
        expect(view(page, "Spectator")).to_contain_text('"turn": 1')


def test_a_saved_page_is_shown_at_every_seat(dev, edit):
    with dev() as page:
        own = seat(page, "Seat 0").frame_locator("iframe")
        expect(own.get_by_text("Your turn.")).to_be_visible()
        edit("Your turn.", "Go on, then.", "page.js")
        expect(own.get_by_text("Go on, then.")).to_be_visible()
        send(page, "Seat 1", "Leave")
        expect(page.get_by_text("Won by seat 0 (forfeit)")).to_be_visible()


def test_a_realtime_game_is_steered_seat_by_seat_and_goes_on_after_a_save(dev, edit):
    with dev("--realtime") as page:
        edit("Runner(*anywhere(ctx))", "Runner(400, 300)")
        edit("self.coin = Coin(*anywhere(ctx))", "self.coin = Coin(1, 1)")
        edit(
            "def steer(", "def wave(self, ctx, seat):\n        pass\n\n    @action\n    def steer("
        )
        expect(seat(page, "Seat 1").get_by_role("button", name="Wave")).to_be_visible()
        page.get_by_role("button", name="New match").click()
        expect(view(page, "Spectator")).to_contain_text('"1": { "x": 400, "y": 300')
        seat(page, "Seat 1").frame_locator("iframe").locator("canvas").click()
        page.keyboard.down("d")
        expect(view(page)).to_contain_text('"1": { "x": 780, "y": 300')
        expect(view(page)).to_contain_text('"0": { "x": 400, "y": 300')
        edit("800, 600", "700, 600")
        expect(view(page)).to_contain_text('"1": { "x": 680, "y": 300')
