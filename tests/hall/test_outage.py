"""Answers that wait for a store that is down."""

import asyncio

import pytest

from tests.support.hall import break_store, seated, settle

pytestmark = pytest.mark.virtual


async def test_answers_do_not_pile_up_behind_an_unstored_move(halls):
    async with halls(message_burst=10) as hall:
        ann, _ = await seated(hall, "tictactoe")
        mend = break_store(hall)
        ann.send("act", action="place", args={"cell": 0})
        await asyncio.sleep(5)
        acks = [ann.send("ping") for _ in range(100)]
        await settle()
        assert sum(not ack.done() for ack in acks) <= 10
        mend()
        assert {ack.get("error") for ack in await asyncio.gather(*acks)} == {None, "busy"}
