"""Queues, parties, bots that fill a table, and dropping in."""

import asyncio

import pytest

from playhall import Game, Struct, action, require
from playhall.games.rps import RockPaperScissors
from playhall.games.tictactoe import TicTacToe
from playhall.hall.hooks import Hooks
from playhall.hall.matchmaking.parties import MOST_MEMBERS
from playhall.protocol.errors import Refusal
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual


class Plain(Game):
    @action
    def win(self, ctx, seat) -> None:
        ctx.finish(winners=[seat])

    def view(self, seat) -> int:
        return 0


class Duel(Plain):
    name = "duel"


class Range(Plain):
    name = "range"
    seats = (2, 4)


class Doubles(Plain):
    name = "doubles"
    seats = 4
    teams = 2

    @staticmethod
    def bot(view, seat, random):
        return None


class World(Plain):
    name = "world"
    seats = (1, 3)
    drop_in = True

    class Options(Struct):
        size: int = 1

    def on_join(self, ctx, seat):
        require(seat == 0 or ctx.players[seat].name != "Loner", "Not here.")


GAMES = (TicTacToe, RockPaperScissors, Duel, Range, Doubles, World)


async def visitors(hall, count):
    return [await visit(hall, f"P{n}") for n in range(count)]


async def party(hall, count):
    members = await visitors(hall, count)
    code = (await members[0].do("create_party"))["code"]
    for member in members[1:]:
        await member.do("join_party", code=f" {code.lower()} ")
    return members


async def queue(people, game, **body):
    for person in people:
        await person.do("queue", game=game, **body)
    await settle()


def team(visitor):
    return visitor.room["seats"][visitor.room["you"]]["team"]


async def test_a_casual_pair_is_seated_at_once_in_order_of_arrival(halls):
    async with halls(*GAMES) as hall:
        ann, bob, cy = await visitors(hall, 3)
        await ann.do("queue", game="tictactoe")
        assert ann.last("queued") == {"game": "tictactoe", "ranked": False}
        await bob.do("queue", game="tictactoe")
        assert bob.room["phase"] == "playing"
        await queue([cy], "tictactoe")
        assert (ann.room["you"], bob.room["you"], cy.room) == (0, 1, None)
        assert ann.last("queued")["game"] is None
        assert not ann.room["ranked"]
        assert await ann.error("queue", game="tictactoe") == "already_seated"
        assert await cy.error("queue", game="chess") == "unknown_game"


@pytest.mark.parametrize("ranked", [False, True])
async def test_pressing_play_twice_gives_one_ticket(halls, ranked):
    async with halls(*GAMES) as hall:
        ann, bob, cy = await visitors(hall, 3)
        await asyncio.gather(*(ann.send("queue", game="duel", ranked=ranked) for _ in range(2)))
        await asyncio.sleep(10)
        assert ann.room is None
        await queue([bob, cy], "duel", ranked=ranked)
        await asyncio.sleep(10)
        assert [seat["id"] for seat in bob.room["seats"]] == [ann.id, bob.id]
        assert cy.room is None


@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize("way", ["drop", "unqueue", "create", "another queue", "replaced"])
async def test_nobody_is_matched_with_a_ghost(halls, way, ranked):
    async with halls(*GAMES) as hall:
        ann, bob, cy = await visitors(hall, 3)
        ann.send("queue", game="duel", ranked=ranked)
        match way:
            case "drop":
                ann.drop()
            case "unqueue":
                await ann.do("unqueue")
                await ann.do("unqueue")
            case "create":
                await ann.do("create", game="rps")
                assert ann.last("queued")["game"] is None
                await ann.do("leave")
            case "another queue":
                await ann.do("queue", game="rps")
            case "replaced":
                await visit(hall, token=ann.token)
        await queue([bob, cy], "duel", ranked=ranked)
        assert [seat["id"] for seat in bob.room["seats"]] == [bob.id, cy.id]


async def test_a_player_queues_from_a_finished_room_unless_its_rematch_begins(halls):
    async with halls(*GAMES) as hall:
        ann, bob = await seated(hall, "duel")
        cy = await visit(hall)
        await ann.act("win")
        await ann.do("queue", game="duel")
        await ann.do("rematch", accept=True)
        await bob.do("rematch", accept=True)
        await queue([cy], "duel")
        assert cy.room is None
        assert ann.last("queued")["game"] is None

        await ann.act("win")
        await queue([ann], "duel")
        assert (cy.room["you"], ann.room["code"]) == (0, cy.room["code"])


async def test_ranked_prefers_equals_and_settles_for_less_with_waiting(halls):
    async with halls(*GAMES) as hall:
        strong, weak, strong2, weak2 = await visitors(hall, 4)
        for winner, loser in ((strong, weak), (strong2, weak2)):
            await queue([winner, loser], "duel", ranked=True)
            await winner.act("win")
        await queue([strong, weak, strong2, weak2], "duel", ranked=True)
        assert strong.room["code"] == strong2.room["code"] != weak.room["code"]
        assert strong.room["ranked"]

        await strong.act("win")
        await weak2.act("win")
        await queue([strong, weak], "duel", ranked=True)
        await asyncio.sleep(2)
        assert strong.room["phase"] == "finished"
        await asyncio.sleep(20)
        assert strong.room["code"] == weak.room["code"]


async def test_casual_and_ranked_do_not_mix(halls):
    async with halls(*GAMES) as hall:
        ann, bob = await visitors(hall, 2)
        await ann.do("queue", game="duel")
        await bob.do("queue", game="duel", ranked=True)
        await asyncio.sleep(60)
        assert ann.room is bob.room is None


async def test_a_range_is_seated_when_full_or_after_a_short_wait(halls):
    async with halls(*GAMES) as hall:
        people = await visitors(hall, 7)
        await queue(people, "range")
        assert [person.room is not None for person in people] == [True] * 4 + [False] * 3
        await asyncio.sleep(4)
        assert len(people[-1].room["seats"]) == 3


async def test_nobody_walks_into_a_ranked_room_from_the_list(halls):
    async with halls(*GAMES) as hall:
        ann, bob, cy = await visitors(hall, 3)
        await queue([ann, bob], "range", ranked=True)
        await asyncio.sleep(4)
        assert ann.room["phase"] == "waiting"
        assert (await cy.do("rooms"))["rooms"] == []


async def test_bots_fill_only_a_casual_queue_and_only_after_the_wait(halls):
    async with halls(*GAMES, bot_wait=10) as hall:
        ann, bob, cy = await visitors(hall, 3)
        friends = await party(hall, 2)
        await ann.do("queue", game="tictactoe")
        await bob.do("queue", game="tictactoe", ranked=True)
        await cy.do("queue", game="duel")
        await friends[0].do("queue", game="doubles")
        await asyncio.sleep(9)
        assert ann.room is None
        await asyncio.sleep(2)
        assert [seat.get("bot") for seat in ann.room["seats"]] == [None, True]
        assert [(seat["team"], seat.get("bot")) for seat in friends[0].room["seats"]] == (
            [(0, None)] * 2 + [(1, True)] * 2
        )
        await ann.act("place", cell=4)
        await asyncio.sleep(2)
        assert ann.view["board"].count(1) == 1
        assert bob.room is cy.room is None


@pytest.mark.parametrize("ranked", [False, True])
async def test_a_party_plays_on_one_team(halls, ranked):
    async with halls(*GAMES) as hall:
        ann, bob = await party(hall, 2)
        cy, dan = await visitors(hall, 2)
        assert [member["id"] for member in ann.last("party")["members"]] == [ann.id, bob.id]
        await queue([cy, ann], "doubles", ranked=ranked)
        assert bob.last("queued")["game"] == "doubles"
        await queue([dan], "doubles", ranked=ranked)
        assert team(ann) == team(bob) != team(cy) == team(dan)


async def test_a_party_that_cannot_play_is_told_why(halls):
    async with halls(*GAMES) as hall:
        ann, bob, cy = await party(hall, 3)
        assert await bob.error("queue", game="range") == "forbidden"
        assert await bob.error("queue", game="world") == "forbidden"
        assert await ann.error("queue", game="duel") == "room_full"
        assert await ann.error("queue", game="range", ranked=True) == "forbidden"
        assert await ann.error("queue", game="doubles", ranked=True) == "forbidden"
        await cy.do("create", game="duel")
        assert "P2" in (await ann.ask("queue", game="range"))["message"]


@pytest.mark.parametrize("change", ["unqueue", "leave_party", "drop", "newcomer"])
async def test_a_change_in_a_party_ends_its_ticket(halls, change):
    async with halls(*GAMES) as hall:
        ann, bob = await party(hall, 2)
        await ann.do("queue", game="doubles")
        if change == "drop":
            bob.drop()
        elif change == "newcomer":
            await (await visit(hall)).do("join_party", code=ann.last("party")["code"])
        else:
            await bob.do(change)
        await queue(await visitors(hall, 2), "doubles")
        assert (ann.last("queued")["game"], ann.room) == (None, None)


async def test_a_party_outlasts_a_reload_but_not_an_absence(halls):
    async with halls(*GAMES, grace=10) as hall:
        ann, bob = await party(hall, 2)
        code = ann.last("party")["code"]
        ann.drop()
        await asyncio.sleep(5)
        ann = await visit(hall, token=ann.token)
        await asyncio.sleep(20)
        assert len(ann.last("party")["members"]) == 2
        ann.drop()
        await asyncio.sleep(11)
        assert [member["id"] for member in bob.last("party")["members"]] == [bob.id]
        await bob.do("leave_party")
        assert bob.last("party") == {"code": None, "members": []}
        assert await bob.error("join_party", code=code) == "not_found"


async def test_parties_are_bounded_and_their_codes_cannot_be_swept(halls):
    async with halls(*GAMES, address_wrong_codes=3) as hall:
        code = (await party(hall, MOST_MEMBERS))[0].last("party")["code"]
        late = Visitor(hall, "192.0.2.1", name="Late")
        assert await late.error("join_party", code=code) == "room_full"
        errors = [await late.error("join_party", code=f"AAAAA{n}") for n in range(5)]
        assert errors == ["not_found"] * 3 + ["rate_limited"] * 2


async def test_dropping_in_fills_one_plain_public_world_before_the_next(halls):
    async with halls(*GAMES) as hall:
        ann, bob = await visitors(hall, 2)
        await ann.do("create", game="world", private=True)
        await bob.do("create", game="world", options={"size": 2})
        people = await visitors(hall, 5)
        acks = await asyncio.gather(*(person.send("queue", game="world") for person in people[:4]))
        assert [ack["seat"] for ack in acks] == [0, 1, 2, 0]
        assert len({ack["code"] for ack in acks}) == 2
        await people[1].do("leave")
        assert await people[4].do("queue", game="world") == acks[1]
        assert await people[1].error("queue", game="world", ranked=True) == "bad_request"


async def test_a_party_or_someone_turned_away_drops_into_a_world_with_room(halls):
    async with halls(*GAMES) as hall:
        people = await visitors(hall, 2)
        await queue(people, "world")
        ann, bob = await party(hall, 2)
        await queue([ann], "world")
        assert ann.room["code"] == bob.room["code"] != people[0].room["code"]
        assert (await (await visit(hall, "Loner")).do("queue", game="world"))["seat"] == 0
        assert await (await party(hall, 4))[0].error("queue", game="world") == "room_full"


async def test_a_table_waits_for_its_players_data_and_survives_those_who_fail(halls):
    async def load_player(person, game):
        await asyncio.sleep(1)
        if person.name == "Barred":
            raise Refusal("forbidden", "Buy the game first.")
        return {"name": person.name}

    async with halls(*GAMES, hooks=Hooks(load_player=load_player)) as hall:
        ann, barred, gone, bob = [await visit(hall, n) for n in ("Ann", "Barred", "Gone", "Bob")]
        await queue([ann, barred], "duel")
        await asyncio.sleep(2)
        assert barred.last("refused")["message"] == "Buy the game first."
        await queue([gone], "duel")
        gone.drop()
        await queue([bob], "duel")
        await asyncio.sleep(5)
        players = hall.owner.rooms[ann.room["code"]].room.players()
        assert [player.data for player in players.values()] == [{"name": "Ann"}, {"name": "Bob"}]
        assert await barred.error("queue", game="world") == "forbidden"
        assert (await (await visit(hall)).do("queue", game="world"))["seat"] == 0
