import asyncio

import pytest

from playhall import Context, Game, Seat, action
from playhall.hall.hooks import Hooks
from tests.cluster.ledger import Ledger
from tests.cluster.play import across, finish, rising
from tests.cluster.world import LEASE
from tests.support.hall import seated, visit

pytestmark = pytest.mark.virtual


class NewLedger(Game):
    name = "ledger"
    seats = 2
    version = Ledger.version + 1

    lines: list[str] = []

    @classmethod
    def migrate(cls, state, version):
        return {"lines": state["marks"]}

    @action
    def mark(self, ctx: Context, seat: Seat, text: str) -> None:
        self.lines.append(text)

    def view(self, seat: Seat | None) -> list[str]:
        return self.lines


async def relayed(owner, gateway, game="ledger", **options):
    """Two players on `gateway`, in a room on `owner`."""
    players = await seated(owner, game, **options)
    return [await visit(gateway, token=player.token) for player in players]


def mark(player, text, id=None):
    return player.send("act", action="mark", args={"text": text}, id=id)


async def test_a_dead_nodes_match_goes_on_within_ten_seconds_on_the_same_connections(world):
    async with world.running():
        a, b, _ = await world.halls(3, Ledger)
        ann, bob = await relayed(a, b)
        await ann.act("mark", text="before")
        world.node(a).kill()
        async with asyncio.timeout(10):
            with_id, without = await asyncio.gather(mark(ann, "sent again", 1), mark(bob, "lost"))
        assert with_id == {"ok": True}
        assert without["error"] == "busy"
        await bob.act("mark", text="after")
        assert bob.view == ["before", "sent again", "after"]
        assert rising(ann)
        assert not bob.all("left")


async def test_a_move_whose_ack_is_lost_is_not_applied_twice(world):
    async with world.running():
        a, b = await world.halls(2, Ledger)
        ann, _ = await relayed(a, b)
        a.committer.observers.append(lambda *_: setattr(world, "loss", 1))
        answer = mark(ann, "once", 1)
        await asyncio.sleep(0.1)
        a.committer.observers.pop()
        world.loss = 0
        assert await answer == {"ok": True, "duplicate": True}
        assert ann.view == ["once"]


async def test_a_dead_nodes_rooms_are_shared_out_and_its_players_get_their_grace(world):
    async with world.running():
        a, b, c = await world.halls(3, Ledger, grace=30)
        for _ in range(10):
            await seated(a, "ledger")
        bob, _ = await across([b, a], "ledger")
        world.node(a).kill()
        await asyncio.sleep(10)
        assert sorted(len(hall.owner.rooms) for hall in (b, c)) == [5, 6]
        assert (bob.room["phase"], bob.room["seats"][1]["connected"]) == ("playing", False)
        await asyncio.sleep(30)
        assert bob.room["result"] == {"winners": [0], "reason": "forfeit"}


async def test_a_paused_node_is_fenced_and_rejoins_with_its_connections(world):
    async with world.running():
        a, b = await world.halls(2, Ledger)
        ann, bob = await across([a, b], "ledger")
        watcher = await visit(a, "Watcher")
        await watcher.do("join", code=ann.room["code"], spectate=True)
        world.node(a).pause()
        await asyncio.sleep(2 * LEASE)
        await bob.act("mark", text="true")
        twin = mark(ann, "twin")
        world.node(a).resume()
        assert (await twin)["error"] == "busy"
        await asyncio.sleep(2)
        await ann.act("mark", text="again")
        await asyncio.sleep(0.1)
        assert ann.view == bob.view == watcher.view == ["true", "again"]
        assert b"twin" not in ann.bytes + watcher.bytes
        assert (a.owner.rooms, a.problems()) == ({}, [])
        assert rising(ann)


async def test_a_lone_node_that_was_replaced_says_so_and_comes_back_after_the_other(world):
    async with world.running():
        first = await world.start(Ledger, lone=True)
        ann, _ = await seated(first.hall, "ledger")
        first.pause()
        await asyncio.sleep(2 * LEASE)
        second = await world.start(Ledger, lone=True)
        await (await visit(second.hall, token=ann.token)).act("mark", text="elsewhere")
        first.resume()
        await asyncio.sleep(2)
        assert "Another server is using" in first.hall.problems()[0]
        assert (await mark(ann, "no"))["error"] == "busy"
        await second.stop()
        await asyncio.sleep(2)
        await ann.act("mark", text="back")
        assert (ann.view, first.hall.problems()) == (["elsewhere", "back"], [])


async def test_a_stopping_node_hands_over_at_once_and_even_a_move_without_an_id_goes_on(world):
    async with world.running():
        a, b = await world.halls(2, Ledger)
        ann, _ = await relayed(a, b)
        answer = mark(ann, "in flight")
        await world.node(a).stop()
        async with asyncio.timeout(0.2):
            assert await answer == {"ok": True}
        assert ann.view == ["in flight"]


async def test_a_rolling_deploy_that_raises_a_games_version_ends_no_match(world):
    async with world.running():
        a, b = await world.halls(2, Ledger)
        ann, _ = await relayed(a, b)
        await ann.act("mark", text="old")
        (new,) = await world.halls(1, NewLedger)
        await world.node(a).stop()
        await ann.act("mark", text="new")
        assert len(new.owner.rooms) == 1

        # Only the old node is left, which keeps the room until a new one is back.
        await world.node(new).stop()
        await asyncio.sleep(2 * LEASE)
        assert "can load" in (await mark(ann, "no"))["message"]
        await world.halls(1, NewLedger)
        await ann.act("mark", text="newer")
        assert ann.view == ["old", "new", "newer"]


async def test_a_room_that_no_node_can_load_does_not_trap_its_players(world):
    async with world.running():
        new, a, b = [(await world.halls(1, game))[0] for game in (NewLedger, Ledger, Ledger)]
        players = await seated(new, "ledger")
        await world.node(new).stop()
        await asyncio.sleep(LEASE)
        for hall, player in zip((a, b), players, strict=True):
            back = await visit(hall, token=player.token)
            await back.do("create", game="ledger")
            await asyncio.sleep(1)
            assert back.connection.venue.code == back.room["code"]


@pytest.mark.parametrize(
    ("outage", "node"),
    [("bus_down", None), ("store_down", None), ("unplugged", 0), ("unplugged", 1)],
)
async def test_nobody_forfeits_in_an_outage_and_it_heals(world, outage, node):
    async with world.running():
        halls = await world.halls(2, grace=10)
        ann, bob = await across(halls[::-1], turn_seconds=10)
        await ann.act("place", cell=8)
        failing = world if node is None else world.node(halls[node])
        setattr(failing, outage, True)
        await asyncio.sleep(60)
        assert halls[node or 0].problems()
        assert await bob.error("act", action="place", args={"cell": 7}) == "busy"
        setattr(failing, outage, False)
        await asyncio.sleep(2)
        await bob.act("place", cell=6)
        assert bob.view["board"][6:] == [1, None, 0]
        assert not any(hall.problems() for hall in halls)
        assert world.sql("SELECT max(epoch) FROM nodes") == [(1,)]


@pytest.mark.parametrize("owner", ["cut off", "healthy", "dies", "is replaced"])
async def test_players_on_a_node_that_alone_loses_the_store_play_on(world, owner):
    async with world.running():
        a, b, c = await world.halls(3, Ledger, grace=10)
        await seated(b, "ledger")  # So that an emptier node is the one to adopt.
        ann, bob = await relayed(a if owner == "cut off" else c, a)
        await ann.act("mark", text="before")
        world.node(a).store_down = True
        await asyncio.sleep(3 * LEASE)
        if owner == "dies":
            world.node(c).kill()
        elif owner == "is replaced":
            await world.halls(1, Ledger, grace=10)
            await world.node(c).stop()
        await asyncio.sleep(60)
        await ann.act("mark", text="during")
        await asyncio.sleep(0.1)
        assert bob.view == ["before", "during"]
        assert a.problems()
        world.node(a).store_down = False
        await asyncio.sleep(2)
        await bob.act("mark", text="after")
        assert bob.view == ["before", "during", "after"]
        assert not a.problems() + b.problems()
        assert rising(bob)


async def test_what_waited_for_a_lost_store_does_not_hold_up_the_rest_of_a_match(world):
    async with world.running():
        a, b = await world.halls(2, Ledger, grace=10)
        ann, bob = await across([a, b], "ledger")
        world.node(a).store_down = True
        unstored = mark(ann, "unstored")
        bob.send("say", text="Behind the move")
        await asyncio.sleep(60)
        assert unstored.done() and unstored.result()["error"] == "busy"
        await bob.act("mark", text="stored")
        await asyncio.sleep(0.1)
        assert (ann.view, ann.last("chat")["text"]) == (["stored"], "Behind the move")


async def test_a_node_without_the_bus_sends_a_player_whose_seat_it_cannot_reach_elsewhere(world):
    async with world.running():
        a, b = await world.halls(2, Ledger, grace=10)
        ann, _ = await seated(b, "ledger")
        world.node(a).unplugged = True
        await asyncio.sleep(LEASE)
        ann.drop()
        turned_away = await visit(a, token=ann.token)
        assert turned_away.rejection and turned_away.rejection.code == "busy"
        await (await visit(b, token=ann.token)).act("mark", text="back")


async def test_nodes_that_never_hear_each_other_say_so(world):
    async with world.running():
        world.loss = 1
        halls = await world.halls(2)
        await asyncio.sleep(2 * LEASE)
        assert all("same Redis" in hall.problems()[0] for hall in halls)


async def test_a_dead_nodes_undelivered_result_is_delivered_by_another(world):
    reports = []

    async def take(report):
        reports.append(report)

    async def hang(report):
        await asyncio.sleep(3600)

    async with world.running():
        a, _ = [await world.start(hooks=Hooks(on_result=hook)) for hook in (hang, take)]
        await finish(*await seated(a.hall, "tictactoe"))
        a.kill()
        await asyncio.sleep(3 * LEASE)
        assert len(reports) == 1
