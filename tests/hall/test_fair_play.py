"""Cheats are put out; the clumsy and the lagging never are."""

import asyncio

import pytest

from tests.support.hall import seated, settle

pytestmark = pytest.mark.virtual


async def test_a_stream_of_forged_inputs_is_a_forfeit(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        for _ in range(60):
            await ann.ask("act", action="place", args={"cell": 99})
        assert ann.last("left")["reason"] == "ejected"
        assert bob.room["result"] == {"winners": [1], "reason": "forfeit"}


async def test_a_lasting_flood_is_a_forfeit(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        for _ in range(5):
            for _ in range(100):
                ann.connection.flooded()
            await asyncio.sleep(1)
        assert bob.room["result"] == {"winners": [1], "reason": "forfeit"}


async def test_bursts_double_clicks_and_illegal_moves_never_are(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe", turn_seconds=3600)
        for _ in range(10):
            for _ in range(5000):
                bob.connection.flooded()
            for _ in range(100):
                assert await bob.error("act", action="place", args={"cell": 0}) == "illegal"
            for _ in range(10):
                assert await bob.error("act", action="place", args={"cell": 9}) == "bad_request"
            await asyncio.sleep(15)
        await settle()
        assert ann.room["phase"] == "playing"
