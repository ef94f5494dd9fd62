"""The terminal app, driven by Textual's pilot against a real server."""

import asyncio
import os
from contextlib import asynccontextmanager

import pytest

from playhall.client import Client
from playhall.terminal.address import Address
from playhall.terminal.app import PlayhallApp
from playhall.terminal.lettering import large
from playhall.terminal.memory import Memory
from tests.support.server import Server
from tests.support.services import free_port


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


class Terminal:
    def __init__(self, app, pilot):
        self.app = app
        self.press = pilot.press
        self.click = pilot.click

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        for _ in range(1200):
            if condition():
                return
            await asyncio.sleep(0.05)
        raise AssertionError(f"It never happened. The screen:\n{self.text}")

    async def sees(self, *words):
        await self.until(lambda: all(word in self.text for word in words))

    async def sees_banner(self, words):
        await self.sees(*large(words, "pagga").plain.splitlines())

    async def choose(self, game):
        await self.sees("Open rooms", "online")
        await self.press(*["down"] * list(self.app.games).index(game))

    def keep(self, name):
        """Saves a picture, for a person to look at."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.app.save_screenshot(f"terminal-{name}.svg", folder)


@asynccontextmanager
async def terminal(url, folder, name=None):
    with Memory.claim(folder) as memory:
        app = PlayhallApp(Address.parse(url), memory, name)
        async with app.run_test(size=(80, 24), notifications=True) as pilot:
            yield Terminal(app, pilot)


async def test_a_series_of_tictactoe_by_keys_and_mouse(server, tmp_path):
    async with terminal(server.url, tmp_path) as ann, Client(server.url, name="Bob") as bob:
        await ann.sees("Your name")
        ann.keep("title")
        await ann.press(*"Ann", "enter")
        await ann.choose("tictactoe")
        await ann.press("p")
        await ann.sees("Looking for a match")
        ann.keep("lobby")
        await bob.queue("tictactoe")
        for mine, theirs in [("1", 3), ("2", 4)]:
            await ann.sees("Your turn (X)")
            await ann.press(mine)
            await ann.sees("Bob's turn (O)")
            await bob.act("place", cell=theirs)
        await ann.sees("Your turn (X)")
        await ann.press("1")
        await ann.sees("That cell is taken.")
        ann.keep("tictactoe")
        ann.app.clear_notifications()
        await ann.click("#cell2")
        await ann.sees_banner("YOU WON")
        await ann.sees("Total 1   X 1   O 0   Ties 0", "Play one more?")
        ann.keep("won")
        await ann.press("y")
        await bob.rematch()
        await ann.sees("Bob's turn (O)")
        await bob.leave()
        await ann.sees("Your opponent has left", "Total 2")
        await ann.press("n")
        await ann.sees("Open rooms")


async def test_a_link_leads_into_rock_paper_scissors(server, tmp_path):
    async with Client(server.url, name="Bob") as bob:
        code = await bob.create("rps", {"wins": 1})
        async with terminal(f"{server.url}/r/{code.lower()}/", tmp_path, "Ann") as ann:
            await ann.sees("Throw a hand.")
            await ann.press("r")
            await ann.sees("You threw rock.")
            ann.keep("rps")
            await bob.act("throw", hand="paper")
            await ann.sees_banner("YOU LOST")
            await ann.sees("Rock against paper: Bob scores.")


async def test_a_typed_code_picks_and_a_brawl(server, tmp_path):
    async with terminal(server.url, tmp_path, "Ann") as ann, Client(server.url, name="Bob") as bob:
        code = await bob.create("brawl")
        await bob.pick("knight")
        await ann.sees(code)
        await ann.press("j", *code.lower(), "enter")
        await ann.sees("Pick a character", "Knight ■ Bob")
        await ann.press("enter")
        await ann.sees("already taken")
        await ann.press("down", "enter")
        await ann.sees("Archer ■ Ann")
        ann.keep("picks")
        await ann.press("g")
        await bob.ready()
        await ann.sees("♥", "▀▀▀")
        ann.keep("brawl")


async def test_a_spectators_link_can_be_pasted_as_a_code(server, tmp_path):
    async with terminal(server.url, tmp_path, "Ann") as ann, Client(server.url, name="Bob") as bob:
        code = await bob.create("rps")
        await ann.sees(code)
        await ann.press("j")
        ann.app.focused.value = f"{server.url}/r/{code}?watch"
        await ann.press("enter")
        await ann.sees("Throw a hand.")


async def test_keys_move_a_square_in_the_arena(server, tmp_path):
    async with terminal(server.url, tmp_path, "Ann") as ann:
        await ann.choose("arena")
        await ann.press("p")
        await ann.sees("You (white dot)")
        client = ann.app.client

        def x():
            return client.update.view["players"][str(client.seat)]["x"]

        start = x()
        for _ in range(100):
            await ann.press("right" if start < 400 else "left")
            if x() != start:
                break
        assert (x() - start) * (400 - start - 0.5) > 0
        await ann.press("ctrl+l")
        await ann.sees("Open rooms")


async def test_a_lone_player_gets_a_bot(server, tmp_path):
    async with terminal(server.url, tmp_path, "Ann") as ann:
        await ann.choose("tictactoe")
        await ann.press("b")
        await ann.sees("Bot 1", "Your turn")


async def test_markup_and_escape_codes_stay_text(server, tmp_path):
    async with (
        terminal(server.url, tmp_path, "Ann") as ann,
        Client(server.url, name="[b]Eve") as eve,
    ):
        await ann.choose("tictactoe")
        await eve.say("[/]\x1b[2J")
        await ann.sees("[b]Eve: [/]\ufffd[2J")
        await ann.press("t", *"[i]hi", "enter")
        await ann.sees("Ann: [i]hi")


async def test_it_remembers_its_player_and_a_second_copy_is_another(server, tmp_path):
    async with terminal(server.url, tmp_path, "Ann") as first:
        await first.choose("tictactoe")
        await first.press("c")
        await first.sees("Waiting for 1 more")
        first.keep("waiting")
        code = first.app.client.room.code
        with Memory.claim(tmp_path) as second:
            assert second.token(server.url) is None
    async with terminal(server.url, tmp_path) as again:
        await again.sees("Ann", f"Room {code}")
    assert (tmp_path / "player-1.json").stat().st_mode & 0o077 == 0


async def test_it_says_how_to_start_a_server(tmp_path):
    async with terminal(f"127.0.0.1:{free_port()}", tmp_path, "Ann") as ann:
        await ann.sees("No Playhall server answers", "playhall serve")


async def test_it_reconnects_by_itself(tmp_path):
    with Server() as server:
        async with terminal(server.url, tmp_path, "Ann") as ann:
            await ann.choose("tictactoe")
            await ann.press("b")
            await ann.sees("Your turn")
            server.kill()
            await ann.sees("Reconnecting")
            await asyncio.to_thread(server.start)
            await ann.sees("Ann · Tic-tac-toe")
            await ann.press("5")
            await ann.sees("▀▄ ▄▀", "▄▀▀▀▄")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" LocalHost:8000/ ", Address("http://localhost:8000", None)),
        ("https://example.com/play/r/abc234?x=1", Address("https://example.com/play", "abc234")),
    ],
)
def test_an_address_is_read_as_typed(typed, address):
    assert Address.parse(typed) == address


@pytest.mark.parametrize("typed", ["", "ftp://example.com", "localhost:port"])
def test_a_bad_address_is_named(typed):
    with pytest.raises(ValueError, match="is no address"):
        Address.parse(typed)
