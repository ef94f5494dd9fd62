"""What a game's `bot` is asked, and what it must answer."""

import asyncio

import pytest

from playhall import Context, Game, Move, Seat, action
from tests.support.hall import seated

pytestmark = pytest.mark.virtual


class Race(Game):
    name = "race"

    done: bool = False

    @action
    def win(self, ctx: Context, seat: Seat) -> None:
        self.done = True
        ctx.finish(winners=[seat])

    def view(self, seat):
        return self.done

    @staticmethod
    def bot(view, seat, random):
        assert not view
        return Move("win")


class Wordy(Race):
    @staticmethod
    def bot(view, seat, random):
        return "win"


async def against_a_bot(hall):
    (ann,) = await seated(hall, "race", 1)
    await ann.do("add_bot")
    await asyncio.sleep(2)
    return ann


async def test_a_bot_is_not_asked_about_the_final_view(halls, caplog):
    async with halls(Race) as hall:
        assert (await against_a_bot(hall)).room["result"]["winners"] == [1]
    assert "Bug in" not in caplog.text


async def test_a_bot_that_returns_no_move_is_told_what_to_return(halls, caplog):
    async with halls(Wordy) as hall:
        await against_a_bot(hall)
    assert "`bot` returned 'win'. Return `Move(" in caplog.text
