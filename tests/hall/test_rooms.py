"""Coming and going: codes, seats, hosts, picks, grace and clean-up."""

import asyncio
import gc

import pytest

from playhall import Character, Game, Move, action, require
from playhall.hall.hooks import Hooks
from playhall.hall.rooms.live_room import LiveRoom
from playhall.lobby.codes import ALPHABET, new_code
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual


class Four(Game):
    name = "four"
    seats = 4

    def view(self, seat):
        return {}


class Raid(Game):
    name = "raid"
    seats = (2, 4)
    characters = (Character("Healer"), Character("tank"), Character("archer", capacity=2))
    spectators = True

    cast: list[str] = []

    def on_start(self, ctx):
        self.cast = [player.character for player in ctx.players.values()]

    def view(self, seat):
        return self.cast


class Party(Game):
    name = "party"
    seats = (2, 100)
    teams = 2
    late_join = True
    spectators = True
    grace = 5

    story: list[str] = []

    def on_join(self, ctx, seat):
        require(ctx.players[seat].name != "Bore", "Not you.")
        self.story.append(f"join {seat} {ctx.players[seat].data}")

    def on_drop(self, ctx, seat):
        self.story.append(f"drop {seat}")

    def on_return(self, ctx, seat):
        self.story.append(f"return {seat}")

    def on_leave(self, ctx, seat):
        self.story.append(f"leave {seat}")

    def view(self, seat):
        return self.story


class Relay(Game):
    name = "relay"
    replace_leavers = True

    moves: list[int] = []

    @action
    def run(self, ctx, seat):
        self.moves.append(seat)

    def view(self, seat) -> list[int]:
        return self.moves

    @staticmethod
    def bot(view, seat, random):
        return None if seat in view else Move("run")


async def test_each_way_not_to_join_has_its_own_refusal(halls):
    async with halls() as hall:
        ann, _ = await seated(hall, "rps")
        cy, code = await visit(hall, "Cy"), ann.room["code"]
        assert await cy.error("join", code="NOPE42") == "no_such_room"
        assert await cy.error("join", code=code) == "room_full"
        assert await ann.error("join", code=code) == "already_seated"
        assert await ann.error("create", game="rps") == "already_seated"
        assert await cy.error("create", game="chess") == "unknown_game"
        assert await cy.error("create", game="rps", options={"wins": 0}) == "bad_request"
        assert await cy.error("create", game="rps", options={"win": 2}) == "bad_request"
        assert await cy.error("leave") == "not_seated"


@pytest.mark.parametrize("typed", [str.lower, " {} \n".format, " ".join])
async def test_a_code_works_as_people_type_it(halls, typed):
    async with halls() as hall:
        (ann,) = await seated(hall, "rps", 1)
        bob = await visit(hall, "Bob")
        assert (await bob.do("join", code=typed(ann.room["code"])))["seat"] == 1


async def test_codes_have_no_look_alikes_and_never_collide():
    class FirstThree(list):
        def __contains__(self, code):
            self.append(code)
            return len(self) <= 3

    taken = FirstThree()
    assert new_code(taken) == taken[3]
    assert not set("0O1IL") & set(ALPHABET)


async def test_codes_cannot_be_swept(halls):
    async with halls(address_wrong_codes=5) as hall:
        (ann,) = await seated(hall, "rps", 1)
        sweeper = await visit(hall, "Sweeper", address="203.0.113.1")
        errors = [await sweeper.error("join", code=f"AAAAA{n}") for n in range(6)]
        assert errors == ["no_such_room"] * 5 + ["rate_limited"]
        assert await sweeper.error("join", code=ann.room["code"]) == "rate_limited"
        await (await visit(hall, "Bob", address="203.0.113.2")).do("join", code=ann.room["code"])


async def test_exactly_four_of_fifty_get_four_seats(halls):
    async with halls(Four) as hall:
        code = await hall.create_room("four")
        crowd = [Visitor(hall, name="Racer") for _ in range(50)]
        acks = await asyncio.gather(*(racer.send("join", code=code) for racer in crowd))
        assert [ack["seat"] for ack in acks if ack["ok"]] == [0, 1, 2, 3]
        assert {ack["error"] for ack in acks if not ack["ok"]} == {"room_full"}


async def test_a_namesake_leaving_touches_nobody(halls):
    async with halls() as hall:
        ann, _ = await seated(hall, "rps")
        namesake = await visit(hall, "Player 0")
        await namesake.do("create", game="rps")
        await namesake.do("leave")
        namesake.drop()
        await asyncio.sleep(70)
        await ann.act("throw", hand="rock")


async def test_a_refused_join_keeps_the_finished_room(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        full, _ = await seated(hall, "rps")
        await bob.do("leave")
        assert await ann.error("join", code=full.room["code"]) == "room_full"
        assert ann.last("left") is None
        await ann.do("create", game="rps")
        assert [name for name, _ in ann.log][-3:] == ["left", "room", "ack"]


async def test_a_dropped_player_forfeits_after_the_grace_time(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        ann.drop()
        await asyncio.sleep(59)
        assert [seat["connected"] for seat in bob.room["seats"]] == [False, True]
        back = await visit(hall, token=ann.token)
        await asyncio.sleep(120)
        assert bob.room["phase"] == "playing"
        back.drop()
        await asyncio.sleep(61)
        assert bob.room["result"] == {"winners": [1], "reason": "forfeit"}


async def test_a_second_connection_replaces_the_first_and_the_game_sees_no_drop(halls):
    async with halls(Party) as hall:
        ann, bob = await seated(hall, "party")
        await ann.do("start")
        again = await visit(hall, token=ann.token)
        assert (ann.last("goodbye")["reason"], ann.closed) == ("replaced", True)
        ann.drop()
        await asyncio.sleep(10)
        assert again.room["you"] == 0
        assert bob.view == ["join 0 None", "join 1 None"]


async def test_disconnecting_during_authentication_leaves_no_ghost(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        ann.drop()
        Visitor(hall, token=ann.token).drop()
        await settle()
        assert list(hall.gateway.connections) == [bob.id]
        assert bob.room["seats"][0]["connected"] is False
        assert (await visit(hall, token=ann.token)).room["you"] == 0


async def test_requests_that_wait_for_a_hook_are_bounded_in_bytes(halls):
    async def load_player(person, game):
        await asyncio.sleep(5)

    async with halls(hooks=Hooks(load_player=load_player), unsent_bytes=100_000) as hall:
        ann = await visit(hall, "Ann")
        for _ in range(2):
            ann.send("create", game="rps")
            acks = await asyncio.gather(*(ann.send("say", text="x" * 40_000) for _ in range(3)))
            assert [ack["error"] for ack in acks] == ["bad_request", "bad_request", "busy"]
            await ann.do("leave")


async def test_hooks_follow_a_late_joiner_in_and_out(halls):
    async def load_player(person, game):
        return f"{game}:{person.name}"

    async with halls(Party, hooks=Hooks(load_player=load_player)) as hall:
        ann, _ = await seated(hall, "party")
        await ann.do("start")
        assert await (await visit(hall, "Bore")).error("join", code=ann.room["code"]) == "illegal"
        cy = await visit(hall, "Cy")
        await cy.do("join", code=ann.room["code"])
        assert [seat["team"] for seat in ann.room["seats"]] == [0, 1, 0]
        cy.drop()
        (await visit(hall, token=cy.token)).drop()
        await asyncio.sleep(6)
        assert ann.view[2:] == ["join 2 party:Cy", "drop 2", "return 2", "drop 2", "leave 2"]


async def test_a_large_room_tells_everyone_in_the_end_without_telling_them_each_time(halls):
    async with halls(Party) as hall:
        players = await seated(hall, "party", 100)
        await asyncio.sleep(2)
        assert all(len(player.room["seats"]) == 100 for player in players)
        assert len(players[20].all("room")) < 10


async def test_a_screen_hosts_without_a_seat(halls):
    async with halls(Party) as hall:
        screen = await visit(hall, "TV")
        code = (await screen.do("create", game="party", screen=True))["code"]
        ann, bob, cy = [await visit(hall, name) for name in ("Ann", "Bob", "Cy")]
        await ann.do("join", code=code)
        assert await screen.error("start") == "illegal"
        await bob.do("join", code=code)
        await cy.do("join", code=code)
        assert await ann.error("start") == await ann.error("kick", seat=1) == "forbidden"
        await screen.do("kick", seat=1)
        assert bob.last("left")["reason"] == "kicked"
        assert await bob.error("join", code=code) == "forbidden"
        screen = await visit(hall, token=screen.token)
        await screen.do("start")
        assert (screen.room["you"], screen.view) == (None, ["join 0 None", "join 2 None"])
        assert await screen.error("kick", seat=0) == "wrong_phase"


async def test_spectators_need_the_games_consent(halls):
    async with halls(Four) as hall:
        (ann,) = await seated(hall, "four", 1)
        watcher = await visit(hall, "Watcher")
        assert await watcher.error("join", code=ann.room["code"], spectate=True) == "forbidden"


async def test_a_spectator_can_sit_down(halls):
    async with halls(Raid) as hall:
        (ann,) = await seated(hall, "raid", 1)
        bob = await visit(hall, "Bob")
        await bob.do("join", code=ann.room["code"], spectate=True)
        assert await bob.error("pick", character="tank") == "not_seated"
        await bob.do("join", code=ann.room["code"])
        assert (bob.room["you"], bob.room["spectators"], len(ann.room["seats"])) == (1, 0, 2)


async def test_picks_are_first_come_freed_on_leaving_and_locked_at_the_start(halls):
    async with halls(Raid) as hall:
        ann, bob, cy = players = await seated(hall, "raid", 3)
        assert await ann.error("ready") == "illegal"
        acks = await asyncio.gather(*(p.send("pick", character=" healer") for p in players))
        assert [ack.get("error") for ack in acks] == [None, "taken", "taken"]
        assert cy.room["seats"][0]["character"] == "Healer"
        await ann.do("leave")
        await bob.do("pick", character="Healer")
        await bob.do("pick", character="archer")
        await cy.do("pick", character="Healer")
        await cy.do("pick", character="archer")
        await bob.do("ready")
        started, late = cy.send("ready"), bob.send("pick", character="tank")
        assert (await started)["ok"]
        assert (await late)["error"] == "wrong_phase"
        assert bob.view == ["archer", "archer"]


async def test_a_bot_takes_over_from_a_leaver(halls):
    async with halls(Relay) as hall:
        ann, bob = await seated(hall, "relay")
        await bob.do("leave")
        await asyncio.sleep(5)
        assert (ann.room["phase"], ann.room["seats"][1]["bot"], ann.view) == ("playing", True, [1])


async def test_finished_idle_and_abandoned_rooms_are_let_go(halls):
    async with halls() as hall:
        finished, waiting, abandoned = [await seated(hall, "rps", n) for n in (2, 1, 2)]
        await finished[1].do("leave")
        for player in abandoned:
            player.drop()
        await asyncio.sleep(601)
        assert list(hall.owner.rooms) == [waiting[0].room["code"]]
        await asyncio.sleep(3100)
        assert finished[0].last("left")["reason"] == waiting[0].last("left")["reason"] == "closed"
        assert hall.owner.rooms == hall.owner.seats == {}
        gc.collect()
        assert not [
            o for o in gc.get_objects() if isinstance(o, LiveRoom) and o.owner is hall.owner
        ]
    async with halls() as hall:
        assert hall.owner.rooms == {}
