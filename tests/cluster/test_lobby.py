import asyncio

import pytest

from playhall.hall.hooks import Hooks
from playhall.hall.rooms.live_room import LiveRoom
from tests.cluster.play import finish
from tests.cluster.world import LEASE
from tests.support.hall import visit

pytestmark = pytest.mark.virtual


async def test_chat_presence_and_the_room_list_span_nodes_and_forget_a_dead_one(world):
    async with world.running():
        a, b = await world.halls(2)
        ann, host, bob = await visit(a, "Ann"), await visit(a, "Host"), await visit(b, "Bob")
        code = (await host.do("create", game="rps"))["code"]
        await ann.do("say", text="hi")
        (late,) = await world.halls(1)
        assert bob.last("chat")["text"] == "hi"
        cy = await visit(late, "Cy")
        lobby = await cy.do("lobby")
        assert {person["name"] for person in lobby["people"]} == {"Ann", "Bob", "Cy"}
        assert (lobby["online"], [room["code"] for room in lobby["rooms"]]) == (4, [code])
        world.node(a).kill()
        await asyncio.sleep(LEASE)
        lobby = await cy.do("lobby")
        assert (lobby["online"], len(lobby["people"]), lobby["rooms"]) == (2, 2, [])


async def test_a_circle_spans_nodes_and_forgets_a_dead_one(world):
    async with world.running():
        (a,) = await world.halls(1)
        a.desks.circles["club"].add("ann")
        (b,) = await world.halls(1)
        club, heard = b.desks.circles["club"], []
        club.hear = heard.append
        club.add("bob")
        a.desks.circles["club"].tell(b"hi")
        await asyncio.sleep(0.1)
        assert ("ann" in club, len(club), heard) == (True, 2, [b"hi"])
        world.node(a).kill()
        await asyncio.sleep(LEASE)
        assert ("ann" in club, len(club)) == (False, 1)


async def test_players_on_two_nodes_are_matched_near_one_of_them_and_rated_once(world):
    async with world.running():
        _, b, c = await world.halls(3)
        players = [await visit(hall, "Ann") for hall in (b, c)]
        for player in (players[0], *players):
            await player.do("queue", game="tictactoe", ranked=True)
        assert players[1].room["phase"] == "playing"
        await finish(*players)
        assert sum(isinstance(player.connection.venue, LiveRoom) for player in players) == 1
        for player in players:
            names = [name for name, _ in player.log]
            assert player.log[names.index("room") - 1] == (
                "queued",
                {"game": None, "ranked": False},
            )
            assert len(player.all("rated")) == 1
            await player.do("queue", game="tictactoe")
        await finish(*players)


async def test_nobody_is_matched_with_a_ghost_and_the_other_keeps_their_place(world):
    async with world.running():
        a, b, c = await world.halls(3)
        ghost, bob, cy = await visit(c, "Ghost"), await visit(b, "Bob"), await visit(a, "Cy")
        await ghost.do("queue", game="rps")
        world.node(c).kill()
        for player in (bob, cy):
            await player.do("queue", game="rps")
        await asyncio.sleep(3 * LEASE)
        assert {seat["name"] for seat in bob.room["seats"]} == {"Bob", "Cy"}


async def test_tickets_and_parties_outlive_the_matchmakers_node(world):
    async with world.running():
        a, b, c = await world.halls(3)
        ann, bob, cy, di = [await visit(hall, "Ann") for hall in (b, c, b, c)]
        code = (await ann.do("create_party"))["code"]
        await bob.do("join_party", code=code)
        await cy.do("queue", game="rps")
        world.node(a).kill()
        await asyncio.sleep(LEASE)
        assert await bob.error("queue", game="tictactoe") == "forbidden"
        await ann.do("queue", game="tictactoe")
        await di.do("queue", game="rps")
        await asyncio.sleep(1)
        assert ann.room["code"] == bob.room["code"] != cy.room["code"] == di.room["code"]


async def test_a_party_drops_into_one_world_from_several_nodes(world):
    async with world.running():
        ann, bob, cy = [await visit(hall, "Ann") for hall in await world.halls(3)]
        code = (await cy.do("queue", game="arena"))["code"]
        await bob.do("join_party", code=(await ann.do("create_party"))["code"])
        assert await bob.error("queue", game="arena") == "forbidden"
        assert (await ann.do("queue", game="arena"))["code"] == code
        await asyncio.sleep(0.5)
        assert len(bob.room["seats"]) == 3


async def test_a_player_whose_data_will_not_load_leaves_the_queue_alone(world, caplog):
    async def load(member, game):
        assert member.name != "Broken"

    async with world.running():
        a, b = await world.halls(2, hooks=Hooks(load_player=load))
        ann, broken, bob = await visit(a, "Ann"), await visit(b, "Broken"), await visit(b, "Bob")
        for player in (ann, broken, bob):
            await player.do("queue", game="rps")
        await asyncio.sleep(2)
        assert (broken.last("refused")["request"], broken.room) == ("queue", None)
        assert ann.room["code"] == bob.room["code"]
        caplog.clear()
