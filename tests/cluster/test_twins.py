"""A ranked match that two nodes each believe they own."""

import asyncio

import pytest

from playhall.hall.rooms.live_room import LiveRoom
from tests.cluster.ledger import LENGTH, Ledger
from tests.cluster.world import LEASE
from tests.support.hall import visit

pytestmark = pytest.mark.virtual


async def test_when_both_finish_it_only_the_new_owners_result_counts(world):
    async with world.running():
        players = [await visit(hall, "Ann") for hall in await world.halls(2, Ledger)]
        for player in players:
            await player.do("queue", game="ledger", ranked=True)
        await asyncio.sleep(1)
        away, home = sorted(players, key=lambda p: isinstance(p.connection.venue, LiveRoom))
        for _ in range(LENGTH - 1):
            await home.act("mark", text="early")
        owner = world.node(home.connection.hall)
        owner.pause()
        await asyncio.sleep(2 * LEASE)
        await away.act("mark", text="wins")
        twin = home.send("act", action="mark", args={"text": "wins too"})
        owner.resume()
        assert not (await twin)["ok"]
        await asyncio.sleep(2)
        winners = [room["result"]["winners"] for room in home.all("room") if room["result"]]
        assert winners
        assert all(each == [away.room["you"]] for each in winners)
        rows = (await home.do("leaderboard", game="ledger"))["standings"]
        records = [(row["id"], row["wins"], row["losses"]) for row in rows]
        assert records == [(away.id, 1, 0), (home.id, 0, 1)]
        assert world.sql("SELECT count(*) FROM rating_changes") == [(2,)]
