import asyncio
import time

import pytest
from msgspec import Raw

from playhall.hall.cluster import cluster
from playhall.hall.cluster.post import Note
from playhall.hall.rooms.live_room import LiveRoom
from playhall.protocol.delta import Decoder
from playhall.protocol.requests import Act
from playhall.store import sanctions
from tests.cluster.play import across, finish, rising
from tests.support.hall import seated, visit

pytestmark = pytest.mark.virtual


async def test_players_on_two_nodes_play_chat_and_rematch(world):
    async with world.running():
        ann, bob = await across(await world.halls(2))
        assert [name for name, _ in bob.log] == ["welcome", "room", "state", "ack"]
        assert await bob.error("act", action="place", args={"cell": 0}) == "illegal"
        await bob.do("say", text="hi")
        await finish(ann, bob)
        assert ann.last("chat")["text"] == bob.last("chat")["text"] == "hi"
        for player in (ann, bob):
            await player.do("rematch", accept=True)
        await bob.act("place", cell=4)
        assert bob.view["board"][4] == 1
        assert rising(bob)


async def test_refusals_cross_nodes_and_change_nothing(world):
    async with world.running():
        a, b = await world.halls(2)
        full, _ = await seated(a, "tictactoe")
        ann, bob = await seated(b, "tictactoe")
        assert await ann.error("join", code=full.room["code"]) == "already_seated"
        await finish(ann, bob)
        assert await ann.error("join", code=full.room["code"]) == "room_full"
        for code in ("ZZZZZZ", "\0", ""):
            assert await ann.error("join", code=code) == "no_such_room"
        assert ann.last("left") is None


async def test_a_refused_move_without_an_ack_is_an_event(world):
    async with world.running():
        _, bob = await across(await world.halls(2))
        bob.connection.act(Act("place", Raw(b'{"cell":0}')), b"")
        await asyncio.sleep(1)
        assert bob.last("refused")["error"] == "illegal"


async def test_fifty_players_on_three_nodes_race_for_one_seat(world):
    async with world.running():
        halls = await world.halls(3)
        code = (await (await visit(halls[0], "Ann")).do("create", game="rps"))["code"]
        racers = [await visit(halls[n % 3], "Racer") for n in range(1, 51)]
        answers = await asyncio.gather(*(racer.ask("join", code=code.lower()) for racer in racers))
        assert sum(answer["ok"] for answer in answers) == 1


async def test_a_player_moves_from_a_finished_room_to_one_on_any_node(world):
    async with world.running():
        halls = await world.halls(3)
        bob = await visit(halls[1], "Bob")
        for hall in (*halls, halls[2], halls[0]):
            ann = await visit(hall, "Ann")
            await bob.do("join", code=(await ann.do("create", game="tictactoe"))["code"])
            await finish(ann, bob)
        await bob.do("create", game="rps")
        assert len(bob.all("left")) == 5
        assert rising(bob)


async def test_a_connection_to_another_node_replaces_the_first_and_keeps_the_seat(world):
    async with world.running():
        a, b, c = await world.halls(3)
        ann, bob = await across([a, b])
        for hall in (c, a, b):
            old, bob = bob, await visit(hall, token=bob.token)
            await asyncio.sleep(0.1)
            assert old.closed
            assert old.last("goodbye")["reason"] == "replaced"
            assert bob.room["you"] == 1
            assert ann.room["seats"][1]["connected"]
        await finish(ann, bob)


async def test_two_connections_that_race_get_one_seat_between_them(world):
    async with world.running():
        a, b = await world.halls(2)
        first = await visit(a, "Ann")
        world.loss = 1
        second = await visit(b, token=first.token)
        await asyncio.gather(*(v.ask("create", game="rps") for v in (first, second)))
        world.loss = 0
        await asyncio.sleep(5)
        assert first.closed
        assert len(a.owner.seats) + len(b.owner.seats) == 1
        assert second.room["code"] == world.sql("SELECT code FROM rooms")[0][0]


async def test_a_room_that_loses_its_code_is_closed(world):
    async with world.running():
        a, b = await world.halls(2)
        a.owner.spare_codes[-1] = b.owner.spare_codes[-1]
        ann, bob = await visit(a, "Ann"), await visit(b, "Bob")
        for player in (ann, bob):
            await player.do("create", game="rps")
        await asyncio.sleep(1)
        assert (ann.last("left"), bob.last("left")["reason"]) == (None, "closed")


async def test_a_room_stays_with_its_player_until_that_node_is_much_fuller(world, monkeypatch):
    monkeypatch.setattr(cluster, "SLACK_SEATS", 4)
    async with world.running():
        a, b = await world.halls(2)
        players = [await visit(a, "Ann") for _ in range(30)]
        for player in players:
            await player.do("create", game="rps", options={"wins": 2})
            assert player.room["options"]["wins"] == 2
            await asyncio.sleep(0.2)
        assert all(isinstance(player.connection.venue, LiveRoom) for player in players[:4])
        assert 8 < len(b.owner.rooms) < len(a.owner.rooms)


async def test_a_view_for_many_crosses_once_and_skips_a_congested_client(world):
    async with world.running():
        a, b = await world.halls(2)
        ann, bob = await seated(a, "tictactoe")
        watchers = [await visit(b, "Watcher") for _ in range(20)]
        for watcher in watchers:
            await watcher.do("join", code=ann.room["code"], spectate=True)
        await asyncio.sleep(1)
        slow = watchers[0]
        slow.congested = True
        world.envelopes.clear()
        await ann.act("place", cell=0)
        await asyncio.sleep(0.1)
        assert b"".join(world.envelopes).count(b'"board"') == 1
        await bob.act("place", cell=1)
        await asyncio.sleep(0.1)
        assert (slow.view["board"][1], watchers[1].view["board"][1]) == (None, 1)
        slow.congested = False
        slow.connection.drained()
        await asyncio.sleep(0.1)
        assert slow.view == ann.view


async def test_deltas_stay_true_through_gaps_and_a_failover(world):
    async with world.running():
        a, b, _ = await world.halls(3)
        ann, bob = await visit(a, "Ann"), await visit(b, "Bob", sync="delta")
        full = await visit(b, "Cy")
        for player in (ann, bob, full):
            await player.do("queue", game="arena")
            await asyncio.sleep(0.01)
        world.loss = 0.05
        await bob.ask("act", action="steer", args={"dx": 1, "dy": 1}, id=1)
        await asyncio.sleep(1)
        world.loss = 0
        world.node(a).kill()
        await bob.do("act", action="steer", args={"dx": -1, "dy": 0}, id=2)
        await asyncio.sleep(0.3)
        await bob.do("act", action="steer", args={"dx": 0, "dy": 0}, id=3)
        await asyncio.sleep(1)
        decoder = Decoder()
        updates = [getattr(decoder, n)(body) for n, body in bob.log if n in ("state", "delta")]
        assert bob.all("delta")
        assert updates[-1].view == full.view
        assert [u.v for u in updates] == sorted({u.v for u in updates})


async def test_deleting_an_account_forfeits_its_seat_on_another_node(world):
    async with world.running():
        ann, bob = await across(await world.halls(2))
        await bob.do("delete_account")
        await asyncio.sleep(1)
        assert ann.room["result"] == {"winners": [0], "reason": "forfeit"}


async def test_a_ban_reaches_both_the_connection_and_the_seat(world):
    async with world.running():
        a, b, c = await world.halls(3)
        ann, bob = await across([a, b])
        await c.clerk.change(sanctions.impose, [sanctions.Sanction(bob.id, "ban", "Cheating.")])
        await asyncio.sleep(3)
        assert bob.last("goodbye")["reason"] == "banned"
        assert ann.room["result"] == {"winners": [0], "reason": "forfeit"}


async def test_a_dropped_player_on_another_node_has_the_usual_grace(world):
    async with world.running():
        ann, bob = await across(await world.halls(2, grace=10))
        bob.drop()
        await asyncio.sleep(9)
        assert (ann.room["phase"], ann.room["seats"][1]["connected"]) == ("playing", False)
        await asyncio.sleep(2)
        assert ann.room["result"]["reason"] == "forfeit"


@pytest.mark.parametrize("owner", [0, 1, 2])
async def test_a_player_keeps_their_seat_on_moving_to_a_node_whose_clock_is_behind(world, owner):
    async with world.running():
        ahead, behind, _ = halls = await world.halls(3)
        ahead.gateway.outnumber(time.time_ns() // 1000 + 3600 * 10**6)
        ann, old = await across([halls[owner], ahead])
        await asyncio.sleep(1)
        bob = await visit(behind, token=old.token)
        await asyncio.sleep(1)
        assert old.last("goodbye")["reason"] == "replaced"
        assert bob.room["you"] == 1
        await finish(ann, bob)


async def test_a_note_of_a_newer_version_is_skipped(world, caplog):
    class Novelty(Note):
        text: str

    async with world.running():
        new, old = await world.halls(2)
        ann, bob = await visit(old, "Ann"), await visit(new, "Bob")
        await bob.do("join", code=(await ann.do("create", game="tictactoe"))["code"])
        await ann.act("place", cell=0)
        new.cluster.post.broadcast(Novelty("from the future"))
        await bob.act("place", cell=1)
        assert [peer.era for peer in old.cluster.post.others()] == [0]
        assert "cannot be read" not in caplog.text
