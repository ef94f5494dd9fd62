"""Players, rooms, matches and tickets that look alike are never taken for each other."""

import asyncio
import itertools

import pytest

from playhall import Game
from playhall.lobby import codes
from playhall.protocol.delta import Decoder
from tests.support.hall import seated, settle, visit

pytestmark = pytest.mark.virtual


class Trio(Game):
    name = "trio"
    seats = 3

    def view(self, seat):
        return {}


async def test_of_two_namesakes_in_one_room_only_the_one_who_leaves_is_gone(halls):
    async with halls() as hall:
        stays, leaves = await visit(hall, "Sam"), await visit(hall, "Sam")
        await leaves.do("join", code=(await stays.do("create", game="arena"))["code"])
        await leaves.do("leave")
        leaves.drop()
        await asyncio.sleep(0.1)
        assert not stays.closed
        assert [(s["seat"], s["id"]) for s in stays.room["seats"]] == [(0, stays.id)]
        assert list(stays.view["players"]) == ["0"]


async def test_a_hand_that_waits_in_one_room_is_no_part_of_another(halls):
    async with halls() as hall:
        (ann, bob), (cy, di) = await seated(hall, "rps"), await seated(hall, "rps")
        await ann.act("throw", hand="rock")
        await di.act("throw", hand="paper")
        assert (bob.view["thrown"], cy.view["thrown"]) == ([True, False], [False, True])
        await bob.act("throw", hand="scissors")
        await cy.act("throw", hand="paper")
        assert ann.view["last"] == {"hands": ["rock", "scissors"], "winner": 0}
        assert di.view["last"] == {"hands": ["paper", "paper"], "winner": None}


async def test_a_new_room_never_gets_the_code_of_an_open_one(halls, monkeypatch):
    draws = itertools.chain([7, 7], itertools.count(8))
    monkeypatch.setattr(codes.secrets, "randbits", lambda bits: next(draws))
    async with halls() as hall:
        (ann,), (bob,) = await seated(hall, "rps", 1), await seated(hall, "rps", 1)
        assert ann.room["code"] != bob.room["code"]


@pytest.mark.parametrize("spectate", [False, True])
async def test_joining_ones_own_finished_room_is_refused_as_that(halls, spectate):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        await bob.do("leave")
        assert await ann.error("join", code=ann.room["code"], spectate=spectate) == "already_seated"


async def test_a_winning_move_sent_again_is_no_move_of_the_rematch(halls):
    move = {"action": "throw", "args": {"hand": "rock"}, "id": 3}
    async with halls() as hall:
        ann, bob = await seated(hall, "rps", wins=1)
        await bob.act("throw", hand="scissors")
        await ann.do("act", **move)
        for player in (ann, bob):
            await player.do("rematch", accept=True)
        assert (await ann.do("act", **move)).get("duplicate") is True
        await settle()
        assert bob.view["thrown"] == [False, False]


async def test_pressing_play_again_is_the_same_ticket_and_keeps_its_place(halls):
    async with halls(Trio) as hall:
        ann, bob, cy = [await visit(hall, name) for name in ("Ann", "Bob", "Cy")]
        for player in (ann, bob, ann, cy):
            await player.do("queue", game="trio")
            await settle()
        assert [seat["name"] for seat in cy.room["seats"]] == ["Ann", "Bob", "Cy"]


async def test_votes_for_one_rematch_are_no_votes_for_the_next(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe", turn_seconds=1)
        await asyncio.sleep(1.5)
        for player in (ann, bob):
            await player.do("rematch", accept=True)
        await asyncio.sleep(1.5)
        await ann.do("rematch", accept=True)
        assert (bob.room["phase"], bob.room["series"]["matches"]) == ("finished", 2)


async def test_those_who_come_and_go_within_a_tick_leave_deltas_true(halls):
    async with halls() as hall:
        (ann,) = await seated(hall, "arena", 1)
        code = ann.room["code"]
        follower = await visit(hall, "Follower", sync="delta")
        bob, cy = await visit(hall, "Bob"), await visit(hall, "Cy")
        await follower.do("join", code=code)
        for moves in ([bob, bob], [bob], [bob, cy], [cy, bob, bob]):
            await asyncio.sleep(0.1)
            for mover in moves:
                mover.send("leave" if mover.connection.venue else "join", code=code)
            await asyncio.sleep(0.1)
            decoder = Decoder()
            updates = [getattr(decoder, n)(p) for n, p in follower.log if n in ("state", "delta")]
            assert updates[-1].view == ann.view
        assert follower.all("delta")
