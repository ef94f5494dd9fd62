"""A room's options outlast a restart, and a change of the game's code."""

import asyncio
import random
from collections.abc import Sequence
from typing import Annotated

import pytest

from playhall import Context, Game, Meta, Seat, Struct, action, field
from playhall.engine.rules import Rules
from playhall.game import GameError
from tests.support.hall import seated, visit

pytestmark = pytest.mark.virtual


class Cup(Struct):
    dice: Annotated[int, Meta(le=5)] = 9


class Dice(Game):
    name = "dice"

    class Options(Struct):
        dice: Annotated[int, Meta(le=5)] = 3
        cups: list[Cup] = []

    seen: str = ""

    @action
    def look(self, ctx: Context, seat: Seat) -> None:
        self.seen = repr(ctx.options)

    def view(self, seat):
        return self.seen


class Narrowed(Dice):
    class Options(Struct):
        dice: Annotated[int, Meta(le=4)] = 3


class Renamed(Dice):
    class Options(Struct):
        count: int = 3


class Dropped(Dice):
    class Options(Struct):
        dice: int = 3


class Migrated(Renamed):
    @classmethod
    def migrate_options(cls, options):
        return {"count": options["dice"]}


async def test_options_that_could_not_be_read_back_open_no_room(halls):
    async with halls(Dice) as hall:
        ann = await visit(hall, "Ann")
        assert await ann.error("create", game="dice", options={"cups": [{}]}) == "bad_request"


@pytest.mark.parametrize("changed", [Narrowed, Renamed])
async def test_a_room_whose_options_no_longer_fit_waits_for_a_migration(halls, caplog, changed):
    async with halls(Dice) as hall:
        ann, _ = await seated(hall, "dice", dice=5)
    async with halls(changed) as hall:
        assert (await visit(hall, token=ann.token)).room is None
        assert "write `migrate_options`" in caplog.text
    async with halls(Migrated) as hall:
        back = await visit(hall, token=ann.token)
        await back.act("look")
        assert (back.view, back.room["options"]) == ("Options(count=5)", {"count": 5})


async def test_an_option_may_be_dropped(halls):
    async with halls(Dice) as hall:
        ann, _ = await seated(hall, "dice", dice=5)
    async with halls(Dropped) as hall:
        assert (await visit(hall, token=ann.token)).room["options"] == {"dice": 5}


class Patience(Game):
    name = "patience"
    seats = 1

    class Options(Struct):
        decks: Sequence[str] = ("base",)

    @action
    def end(self, ctx: Context, seat: Seat) -> None:
        ctx.finish(scores={seat: 7})

    def view(self, seat):
        return None


class Meadow(Patience):
    seats = (1, 9)
    drop_in = True


@pytest.mark.parametrize("way_in", ["queue", "create"])
async def test_a_default_that_is_read_back_as_another_type_sets_a_best_score(halls, way_in):
    async with halls(Patience) as hall:
        ann = await visit(hall, "Ann")
        await ann.do(way_in, game="patience")
        await asyncio.sleep(1)
        await ann.act("end")
        (best,) = (await ann.do("leaderboard", game="patience", by="score"))["standings"]
        assert best["best"] == 7


async def test_a_default_that_is_read_back_as_another_type_makes_one_world(halls):
    async with halls(Meadow) as hall:
        for name in "ABC":
            await (await visit(hall, name)).do("queue", game="patience")
            await asyncio.sleep(1)
        assert len(hall.owner.rooms) == 1


async def test_a_default_of_the_day_makes_one_world_on_the_next(halls):
    days = ["Monday"]

    class Daily(Meadow):
        class Options(Struct):
            day: str = field(default_factory=lambda: days[-1])

    async with halls(Daily) as hall:
        days.append("Tuesday")
        for name in "AB":
            await (await visit(hall, name)).do("queue", game="patience")
            await asyncio.sleep(1)
        assert [live.room.options.day for live in hall.owner.rooms.values()] == ["Tuesday"]


def test_a_random_default_is_refused():
    class Seeded(Patience):
        class Options(Struct):
            seed: float = field(default_factory=random.random)

    with pytest.raises(GameError, match="differs from room to room"):
        Rules(Seeded)
