"""A hall that is told to stop first stores all that has happened."""

import asyncio

import pytest

from playhall import Game, action
from tests.support.hall import break_store, seated, visit

pytestmark = pytest.mark.virtual


class Clicker(Game):
    name = "clicker"
    seats = 1
    tick_rate = 20

    clicks: int = 0

    @action
    def click(self, ctx, seat):
        self.clicks += 1

    def tick(self, ctx, dt):
        pass

    def view(self, seat) -> int:
        return self.clicks


async def test_a_move_that_waits_for_a_slow_store_is_stored_and_acknowledged(halls):
    async with halls() as hall:
        ann, _ = await seated(hall, "tictactoe")
        asyncio.get_running_loop().call_later(1, break_store(hall))
        ack = ann.send("act", action="place", args={"cell": 4})
    assert ack.done()
    async with halls() as hall:
        assert (await visit(hall, token=ann.token)).view["board"][4] == 0


async def test_a_realtime_room_loses_nothing_since_its_last_save(halls):
    async with halls(Clicker) as hall:
        (ann,) = await seated(hall, "clicker", 1)
        await ann.act("click")
    async with halls(Clicker) as hall:
        assert (await visit(hall, token=ann.token)).view == 1
