"""Nothing is seen before it is stored, and all that was seen comes back."""

import asyncio

import pytest

from playhall import Game, Struct, action
from tests.support.hall import break_store, seated, settle, visit

pytestmark = pytest.mark.virtual


async def test_nobody_sees_a_move_or_its_refusals_before_the_commit(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        heard = len(ann.log), len(bob.log)
        mend = break_store(hall)
        move = ann.send("act", action="place", args={"cell": 4})
        clash = bob.send("act", action="place", args={"cell": 4})
        resync = bob.send("resync")
        await asyncio.sleep(1)
        assert (len(ann.log), len(bob.log)) == heard
        mend()
        acks = await asyncio.gather(move, clash, resync)
        assert [ack.get("error") for ack in acks] == [None, "illegal", None]


async def test_while_the_store_is_down_players_get_busy_and_nobody_forfeits(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        mend = break_store(hall)
        bob.drop()
        await asyncio.sleep(1000)
        assert hall.problems() == ["The disk is full."]
        assert await ann.error("act", action="place", args={"cell": 4}) == "busy"
        assert (await visit(hall, "Cy")).rejection.code == "busy"
        mend()
        await asyncio.sleep(1)
        assert hall.problems() == []
        await ann.act("place", cell=4)
        assert ann.room["phase"] == "playing"


async def test_a_batch_that_cannot_be_stored_is_refused_and_play_goes_on(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        await ann.act("place", cell=4)
        hall.outbox.batch.saves.append((2**70, 0, b"", None))
        assert await bob.error("act", action="place", args={"cell": 0}) == "busy"
        await settle()
        await bob.act("place", cell=8)
        assert ann.view["board"] == [None] * 4 + [0] + [None] * 3 + [1]
        assert hall.problems() == []


async def test_a_full_backlog_refuses_moves(halls):
    async with halls(backlog=2) as hall:
        rooms = [await seated(hall, "tictactoe") for _ in range(3)]
        acks = [ann.send("act", action="place", args={"cell": 4}) for ann, _ in rooms]
        assert [ack.get("error") for ack in await asyncio.gather(*acks)] == [None, None, "busy"]


async def test_a_restart_keeps_the_board_the_ids_and_the_time_left(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe", turn_seconds=200)
        await ann.do("act", action="place", args={"cell": 4}, id=3)
    await asyncio.sleep(5000)
    async with halls() as hall:
        await asyncio.sleep(50)
        ann, bob = await visit(hall, token=ann.token), await visit(hall, token=bob.token)
        assert (ann.view["board"][4], ann.room["last_id"]) == (0, 3)
        await asyncio.sleep(195)
        assert ann.room["phase"] == "playing"
        await asyncio.sleep(10)
        assert bob.room["result"]["winners"] == [0]


async def test_a_restart_keeps_votes_and_the_tally(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps", wins=1)
        await ann.act("throw", hand="rock")
        await bob.act("throw", hand="paper")
        await ann.do("rematch", accept=True)
    async with halls() as hall:
        bob = await visit(hall, token=bob.token)
        assert bob.view["scores"] == [0, 1]
        await bob.do("rematch", accept=True)
        assert (bob.room["phase"], bob.room["series"]["wins"]) == ("playing", {"1": 1})


async def test_grace_counts_again_from_a_restart(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        forgotten, _ = await seated(hall, "rps")
        bob.drop()
        await asyncio.sleep(55)
    async with halls() as hall:
        ann = await visit(hall, token=ann.token)
        await asyncio.sleep(55)
        assert ann.room["phase"] == "playing"
        await asyncio.sleep(10)
        assert ann.room["result"] == {"winners": [0], "reason": "forfeit"}
        assert forgotten.room["code"] not in hall.owner.rooms


class Purse(Struct):
    gold: int = 0
    silver: int = 0


class First(Game):
    name = "bank"

    purse: Purse | None = None

    @action
    def earn(self, ctx, seat):
        self.purse = Purse(3, 4)

    def view(self, seat):
        return self.purse


class Coins(Struct):
    gold: int = 0


class Careless(Game):
    name = "bank"

    purse: Coins | None = None

    def view(self, seat):
        return self.purse


class Careful(Careless):
    version = 2

    @classmethod
    def migrate(cls, state, version):
        return {"purse": {"gold": state["purse"]["gold"] + state["purse"]["silver"]}}


async def test_a_snapshot_that_will_not_load_is_kept_until_a_migration_reads_it(halls, caplog):
    async with halls(First) as hall:
        ann, _ = await seated(hall, "bank")
        await ann.act("earn")
    async with halls(Careless) as hall:
        assert (await visit(hall, token=ann.token)).room is None
        assert "'silver' is gone" in caplog.text
        await asyncio.sleep(100)
    async with halls(Careful) as hall:
        back = await visit(hall, token=ann.token)
        await settle()
        assert back.view == {"gold": 7}
