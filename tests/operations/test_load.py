"""`playhall load`, against a real server."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Annotated, Literal

import httpx
import msgspec
import pytest
from msgspec import Meta, Struct

from playhall.load.moves import Moves
from playhall.load.tally import Latencies
from tests.support.server import Server
from tests.support.services import free_port

GAMES = """
from typing import Annotated
from playhall import Context, Game, Meta, Seat, action
from playhall.games import GAMES

class Count(Game):
    name = "count"
    seats = 2, 3
    total: int = 0

    @action
    def add(self, ctx: Context, seat: Seat, n: Annotated[int, Meta(ge=1, le=3)]) -> None:
        self.total += n
        if self.total > 4:
            ctx.finish(winners=[seat])

    def view(self, seat: Seat | None) -> int:
        return self.total

class Picky(Game):
    name = "picky"
    seats = 1

    @action
    def spell(self, ctx: Context, seat: Seat, word: Annotated[str, Meta(pattern="^Z9$")]) -> None:
        pass

    def view(self, seat: Seat | None) -> int:
        return 0

GAMES = [*GAMES, Count, Picky]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    games = tmp_path_factory.mktemp("games") / "games.py"
    games.write_text(GAMES)
    with Server(games) as running:
        yield running


def load(url, arguments):
    command = [sys.executable, "-m", "playhall", "load", "--url", url, "--seconds", "3"]
    done = subprocess.run(
        [*command, "--rate", "30", "--players", "4", *arguments.split()],
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    "arguments", ["TicTacToe --transport polling", "rps", "arena", "brawl", "count --seats 2"]
)
def test_it_plays_and_leaves_no_seat_behind(server, arguments):
    status, output = load(server.url, arguments)
    assert status == 0, output
    assert re.search(r"Move to ack +p50 [\d.]+ ms", output)
    assert ("guesses" in output) == arguments.startswith("count")
    assert "\nplayhall_seats 0.0\n" in httpx.get(f"{server.url}/metrics").text


def test_its_guests_do_not_stay_on_the_leaderboard(server):
    status, output = load(server.url, 'brawl --options {"seconds":1}')
    assert status == 0, output
    assert re.search(r"Matches +[1-9]", output)
    assert httpx.get(f"{server.url}/api/leaderboard/brawl?by=score").json() == []


def test_guesses_that_never_fit_are_reported_and_get_nobody_ejected(server):
    status, output = load(server.url, "picky --players 1")
    assert status == 1
    assert re.search(r"bad_request +[12]: ", output)
    assert "Failures" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chess", "There is no game 'chess' there."),
        ("rps --players 1", "One room takes 2 players"),
        ("rps --players 1000000", "from 1 to 5000"),
        ('rps --options {"wins":0}', "Bad options"),
    ],
)
def test_a_mistake_gets_a_message(server, arguments, message):
    status, output = load(server.url, arguments)
    assert status != 0
    assert message in output
    assert "Traceback" not in output


def test_it_stops_by_itself_and_fails_when_the_server_dies():
    with Server() as doomed, ThreadPoolExecutor() as pool:
        running = pool.submit(load, doomed.url, "arena --seconds 6")
        while "\nplayhall_seats 4.0\n" not in httpx.get(f"{doomed.url}/metrics").text:
            assert not running.done()
            time.sleep(0.05)
        doomed.kill()
        status, output = running.result()
    assert status == 1
    assert "Players had no connection at the end." in output


def test_it_says_when_there_is_no_server():
    url = f"http://127.0.0.1:{free_port()}"
    assert load(url, "rps") == (1, f"playhall: No Playhall server answers at {url}.\n")


class Branch(Struct, tag=True):
    twigs: "list[Branch]"


class Leaf(Struct, tag=True, array_like=True):
    shade: Literal["red", "green"]


class Arguments(Struct, forbid_unknown_fields=True):
    even: Annotated[int, Meta(gt=100, multiple_of=2)]
    bid: Annotated[int, Meta(gt=0, multiple_of=50)]
    below: Annotated[float, Meta(lt=-1)]
    word: Annotated[str, Meta(min_length=5, max_length=6)]
    pair: tuple[bool, int | None]
    leaves: Annotated[list[Leaf], Meta(min_length=1)]
    tree: Branch


def test_guesses_fit_their_schema():
    (schema,), definitions = msgspec.json.schema_components([Arguments])
    whole = {"properties": {"actions": {"properties": {"go": schema}}}, "$defs": definitions}
    moves = Moves(whole, None, Random(0))
    for _ in range(200):
        msgspec.convert(moves.guess().args, Arguments)


def test_percentiles_are_within_a_percent():
    latencies = Latencies()
    for milliseconds in range(1, 1001):
        latencies.add(milliseconds / 1000)
    found = [latencies.milliseconds(mark) for mark in (50, 99, 100)]
    assert found == pytest.approx([500, 990, 1000], rel=0.01)
