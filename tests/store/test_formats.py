"""A store that an earlier version left behind opens, and all in it goes on."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from playhall.cli import main
from playhall.games import GAMES
from playhall.hall.hall import Hall
from playhall.hall.players.replays import Replays
from playhall.hall.settings import Settings
from playhall.store import Store, sanctions
from playhall.store.database import Database
from playhall.store.schema import REVISION
from tests.store.formats.make import PASSWORD, place
from tests.support.hall import visit

SAMPLES = sorted(Path(__file__).with_name("formats").glob("*.sql"))
FOR_EVER = {"token_days": 1e6, "replay_days": 1e6}


def test_this_format_has_a_sample():
    assert SAMPLES[-1].stem == REVISION


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.stem)
def hall(request, url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "hall.db")) as database:
        database.executescript(request.param.read_text(encoding="utf-8"))
        assert database.execute("SELECT results FROM records WHERE results NOTNULL").fetchall()
    if url.startswith("postgresql"):
        with closing(Database(f"sqlite:///{tmp_path}/hall.db")) as source:
            source.migrate()
        assert main(["copy", f"sqlite:///{tmp_path}/hall.db", url]) == 0
    store = Store(url, lease_seconds=60, **FOR_EVER)
    return Hall(GAMES, store, Settings(**FOR_EVER), inline=True)


async def back(hall, *names):
    return [await visit(hall, token=name) for name in names]


@pytest.mark.virtual
async def test_its_rooms_go_on(hall):
    async with hall.running():
        assert not hall.owner.unreadable
        zoe, bob, cy, di, ed, flo, gus = await back(
            hall, "Zoë", "Bob", "Cy", "Di", "Ed", "Flo", "Gus"
        )

        await bob.act("throw", hand="scissors")
        assert zoe.view["last"] == {"hands": ["rock", "scissors"], "winner": 0}

        assert (await di.do("act", action="place", args={"cell": 4}, id=7))["duplicate"]
        await place(cy, di, 0, 3, 1, 5)
        assert cy.room["series"]["wins"] == {"0": 1, "1": 1}

        before = flo.view["players"]["0"]["y"]
        await flo.act("steer", dx=0, dy=1 if before < 200 else -1)
        await asyncio.sleep(0.5)
        assert abs(flo.view["players"]["0"]["y"] - before) > 50

        await ed.do("join", code=gus.room["code"])
        await gus.act("place", cell=0)


@pytest.mark.virtual
async def test_its_players_records_and_replays_are_read(hall):
    async with hall.running():
        zoe = await visit(hall, username="zoe", password=PASSWORD)
        cy, ed = await back(hall, "Cy", "Ed")
        standings = (await cy.do("leaderboard", game="tictactoe"))["standings"]
        assert [(each["name"], each["wins"]) for each in standings] == [("Zoë", 1), ("Bob", 0)]
        assert [flag.player for flag in hall.store.read(sanctions.of_kind, "flag")] == [ed.id]
        for winner, ranked in (zoe, True), (cy, False):
            (record,) = (await winner.do("profile"))["games"]
            assert (record["wins"], (record["rating"] or 0) > 1500) == (1, ranked)
            (match,) = (await winner.do("history"))["matches"]
            assert (match["outcome"], match["ranked"]) == ("win", ranked)
            page = await Replays(hall).page(match["id"], winner.id, False, 0)
            replay = msgspec.json.decode(msgspec.json.encode(page))
            boards = [frame["view"]["board"] for frame in replay["frames"]]
            assert [9 - board.count(None) for board in boards] == list(range(len(boards)))
            assert boards[-1][:3] == [replay["seat"]] * 3
