"""What one player does, or fails to do, costs the others neither a match nor the server."""

import asyncio

import pytest

from playhall import Game, action
from playhall.games.rps import RockPaperScissors
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual


class Melee(Game):
    name = "melee"
    seats = (2, 3)

    @action
    def win(self, ctx, seat):
        ctx.finish(winners=[seat])

    def view(self, seat):
        return 0


async def ranked(hall, game, count=2):
    players = [await visit(hall, f"Player {n}") for n in range(count)]
    for player in players:
        await player.do("queue", game=game, ranked=True)
    while not all(player.room for player in players):
        await asyncio.sleep(1)
    return players


async def come_and_go(watchers, code, times):
    for _ in range(times):
        for watcher in watchers:
            watcher.send("join", code=code, spectate=True)
            watcher.send("leave")
        await asyncio.sleep(1 / 60)


async def test_a_host_cannot_add_bots_without_end(halls):
    async with halls() as hall:
        (ann,) = await seated(hall, "arena", 1, capacity=500)
        acks = await asyncio.gather(*(ann.send("add_bot") for _ in range(40)))
        assert acks[0]["ok"]
        assert acks[-1].get("error") == "room_full"


async def test_kicked_bots_leave_nothing_behind(halls):
    async with halls() as hall:
        (ann,) = await seated(hall, "brawl", 1)
        for _ in range(5):
            await ann.do("add_bot")
            await ann.do("kick", seat=1)
        assert not hall.owner.rooms[ann.room["code"]]._kicked


async def test_spectators_who_come_and_go_do_not_flood_the_players(halls):
    async with halls() as hall:
        ann, _ = await ranked(hall, "rps")
        watchers = [Visitor(hall, name="Watcher") for _ in range(10)]
        await come_and_go(watchers, ann.room["code"], 60)
        await watchers[0].do("join", code=ann.room["code"], spectate=True)
        await asyncio.sleep(1)
        assert ann.room["spectators"] == 1
        assert len(ann.all("room")) < 30


async def test_spectators_who_come_and_go_store_nothing(halls):
    async with halls() as hall:
        ann, _ = await ranked(hall, "rps")
        watcher, saves = await visit(hall, "Watcher"), []
        hall.committer.observers.append(lambda batch, _: saves.extend(batch.saves))
        await come_and_go([watcher], ann.room["code"], 60)
        assert len(saves) == 0


async def test_a_rematch_does_not_start_on_the_vote_of_someone_who_has_gone(halls):
    async with halls(Melee) as hall:
        ann, bob = await ranked(hall, "melee")
        for player in (ann, bob):
            await player.do("ready")
        await ann.act("win")
        await ann.do("rematch", accept=True)
        ann.drop()
        await asyncio.sleep(50)
        await bob.do("rematch", accept=True)
        await asyncio.sleep(20)
        assert len(bob.all("rated")) == 1


async def test_a_rematch_starts_when_the_one_who_voted_is_back(halls):
    async with halls() as hall:
        ann, bob = await ranked(hall, "tictactoe")
        await asyncio.sleep(100)
        await ann.do("rematch", accept=True)
        ann.drop()
        await bob.do("rematch", accept=True)
        back = await visit(hall, token=ann.token)
        assert [name for name, _ in back.log] == ["welcome", "room", "state"]
        assert back.room["phase"] == bob.room["phase"] == "playing"


async def test_a_ranked_room_that_can_never_start_lets_its_players_go(halls):
    async with halls(Melee) as hall:
        ann, bob = await ranked(hall, "melee")
        await bob.do("ready")
        await ann.do("leave")
        await settle()
        await bob.do("queue", game="melee", ranked=True)


async def test_a_player_who_never_gets_ready_cannot_hold_a_ranked_room(halls):
    async with halls(Melee) as hall:
        _, bob, cy = await ranked(hall, "melee", 3)
        for player in (bob, cy):
            await player.do("ready")
        await asyncio.sleep(300)
        assert bob.room["phase"] == "playing"


async def test_a_spectator_cannot_decide_a_match_that_nobody_came_back_to(halls):
    async with halls(RockPaperScissors) as hall:
        ann, _ = await ranked(hall, "rps")
    async with halls(RockPaperScissors) as hall:
        stranger = await visit(hall, "Stranger")
        await stranger.do("join", code=ann.room["code"], spectate=True)
        await asyncio.sleep(70)
        assert (await stranger.do("leaderboard", game="rps"))["standings"] == []
