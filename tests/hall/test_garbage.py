"""What has ended is freed at once. In a cycle it would wait for a rare full collection."""

import asyncio
import gc
from contextlib import contextmanager

import pytest

from playhall import Context, Game, Seat, action
from playhall.games import GAMES
from tests.support.hall import seated, visit

pytestmark = pytest.mark.virtual


class Roll(Game):
    name = "roll"
    seats = 2

    shown: int = 0

    @action
    def roll(self, ctx: Context, seat: Seat) -> None:
        self.shown = ctx.random.randint(1, 6)

    def view(self, seat):
        return self.shown


@contextmanager
def no_cycles_left():
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        yield
        gc.collect()
        ours = {type(o).__name__ for o in gc.garbage if type(o).__module__.startswith("playhall")}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not ours


async def go(*players):
    for player in players:
        player.drop()
        del player.connection
    await asyncio.sleep(200)


async def test_a_match_with_dice_and_refusals_leaves_no_cycle(halls):
    async with halls(Roll) as hall:
        with no_cycles_left():
            players = await seated(hall, "roll")
            await players[0].act("roll")
            assert await players[0].error("act", action="fly") == "bad_request"
            await go(*players)
            del players
            assert not hall.owner.rooms


@pytest.mark.parametrize("game", [game.name for game in GAMES])
async def test_a_room_with_a_bot_leaves_no_cycle(halls, game):
    async with halls() as hall:
        with no_cycles_left():
            ann = await visit(hall, "Ann", sync="delta")
            await ann.do("create", game=game)
            await ann.do("add_bot")
            if game == "brawl":
                await ann.do("pick", character="knight")
                await ann.do("ready")
            await asyncio.sleep(2)
            assert ann.room["phase"] == "playing"
            await go(ann)
            del ann
            assert not hall.owner.rooms
