"""A room's options outlast a restart, and a change of the game's code."""

from typing import Annotated

import pytest

from playhall import Context, Game, Meta, Seat, Struct, action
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
