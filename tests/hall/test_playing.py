"""A match from its start to its rematch, as its players see it."""

import asyncio

import pytest

from playhall import Context, Game, Seat, action
from tests.support.hall import seated, settle, visit

pytestmark = pytest.mark.virtual


async def win(first, second):
    for player, cell in zip([first, second] * 3, [0, 3, 1, 4, 2], strict=False):
        await player.act("place", cell=cell)


def names(visitor):
    return [name for name, _ in visitor.log]


async def test_events_come_in_the_promised_order(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        assert names(bob) == ["welcome", "room", "state", "ack"]
        assert bob.room["phase"] == "playing"
        assert (ann.room["you"], bob.room["you"]) == (0, 1)
        await win(ann, bob)
        assert names(ann)[-3:] == ["state", "room", "ack"]
        assert bob.room["result"] == {"winners": [0], "reason": "finished"}
        versions = [state["v"] for state in bob.all("state")]
        assert versions == sorted(set(versions))


async def test_v_rises_from_one_room_to_the_next(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        await win(ann, bob)
        await bob.do("join", code=(await ann.do("create", game="rps"))["code"])
        versions = [state["v"] for state in bob.all("state")]
        assert len(versions) == 7
        assert versions == sorted(set(versions))


class Vault(Game):
    name = "vault"
    seats = 2
    spectators = True

    secret: int = 0
    shown: bool = False

    @action
    def hide(self, ctx: Context, seat: Seat, secret: int) -> None:
        self.secret = secret

    @action
    def show(self, ctx: Context, seat: Seat) -> None:
        self.shown = True

    def view(self, seat):
        return self.secret if self.shown or seat == 0 else None


class SealedVault(Vault):
    name = "vault"

    def view(self, seat):
        return self.secret if self.shown else None


@pytest.mark.parametrize("game", [Vault, SealedVault])
async def test_v_does_not_tell_how_many_hidden_moves_were_made(halls, game):
    async with halls(game) as hall:
        ann, bob = await seated(hall, "vault")
        eve = await visit(hall, "Eve")
        await eve.do("join", code=ann.room["code"], spectate=True)
        for secret in (1, 2, 3):
            await ann.act("hide", secret=secret)
        await ann.act("show")
        for other in (bob, eve):
            assert [(s["v"], s["view"]) for s in other.all("state")] == [(1, None), (2, 3)]


class OpenVault(Vault):
    def on_leave(self, ctx, seat):
        pass


async def test_a_player_who_turns_spectator_does_not_bring_their_count_along(halls):
    seen = []
    async with halls(OpenVault) as hall:
        for moves in (2, 7):
            ann, bob = await seated(hall, "vault")
            eve, code = await visit(hall, "Eve"), ann.room["code"]
            await eve.do("join", code=code, spectate=True)
            for secret in range(1, moves + 1):
                await ann.act("hide", secret=secret)
            await ann.do("leave")
            await ann.do("join", code=code, spectate=True)
            await bob.act("show")
            seen.append([state["v"] for state in eve.all("state")])
    assert len(seen[0]) == 2
    assert seen[0] == seen[1]


async def test_a_whole_number_may_be_written_as_a_float(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe", turn_seconds=30.0)
        await ann.do("act", action="place", args={"cell": 4.0}, id=7.0)
        assert bob.view["board"][4] == 0
        assert repr(bob.room["options"]) == "{'turn_seconds': 30}"
        assert (await ann.do("act", action="place", args={"cell": 5}, id=7))["duplicate"]
        assert await bob.error("act", action="place", args={"cell": 9.0}) == "bad_request"


@pytest.mark.parametrize(
    "body",
    [
        *({"action": "place", "args": {"cell": cell}} for cell in (-1, 9, 1.5, "abc", True, None)),
        {},
        {"action": "place"},
        {"action": "place", "args": [4]},
        {"action": "place", "args": {"cell": 4, "seat": 1}},
        {"action": "time_out"},
        {"action": "view"},
    ],
)
async def test_a_bad_move_is_refused_and_nobody_else_notices(halls, body):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        heard = len(bob.log)
        assert await ann.error("act", **body) == "bad_request"
        await settle()
        assert len(bob.log) == heard
        await ann.act("place", cell=4)


async def test_a_move_needs_a_seat_a_match_and_the_turn(halls):
    move = {"action": "place", "args": {"cell": 0}}
    async with halls() as hall:
        ann, bob = await visit(hall, "Ann"), await visit(hall, "Bob")
        assert await ann.error("act", **move) == "not_seated"
        code = (await ann.do("create", game="tictactoe"))["code"]
        assert await ann.error("act", **move) == "wrong_phase"
        await bob.do("join", code=code)
        assert await bob.error("act", **move) == "illegal"
        await win(ann, bob)
        assert await bob.error("act", **move) == "wrong_phase"


async def test_a_move_sent_again_after_a_reconnect_is_applied_once(halls):
    move = {"action": "throw", "args": {"hand": "rock"}, "id": 7}
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        ann.send("act", **move)
        ann.drop()
        await bob.act("throw", hand="paper")
        back = await visit(hall, token=ann.token)
        assert names(back) == ["welcome", "room", "state"]
        assert back.room["last_id"] == 7
        assert (await back.do("act", **move))["duplicate"] is True
        assert back.view["thrown"] == [False, False]
        assert back.view["scores"] == [0, 1]


async def test_simultaneous_moves_all_apply_and_stay_in_their_rooms(halls):
    async with halls() as hall:
        one, two = await seated(hall, "rps"), await seated(hall, "rps")
        hands = ["rock", "scissors", "rock", "paper"]
        acks = await asyncio.gather(
            *(
                player.send("act", action="throw", args={"hand": hand})
                for player, hand in zip(one + two, hands, strict=True)
            )
        )
        assert all(ack["ok"] for ack in acks)
        assert one[1].view["last"] == {"hands": hands[:2], "winner": 0}
        assert two[0].view["last"] == {"hands": hands[2:], "winner": 1}


async def test_a_thrown_hand_reaches_nobody_else(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        await ann.act("throw", hand="scissors")
        watcher = await visit(hall, "Watcher")
        await watcher.do("join", code=ann.room["code"], spectate=True)
        back = await visit(hall, token=bob.token)
        assert back.view["thrown"] == watcher.view["thrown"] == [True, False]
        assert b"scissors" in ann.bytes
        assert b"scissors" not in bob.bytes + back.bytes + watcher.bytes


async def test_the_turn_clock_decides_a_match(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe", turn_seconds=100)
        await asyncio.sleep(99)
        await ann.act("place", cell=0)
        await asyncio.sleep(99)
        assert bob.room["phase"] == "playing"
        await asyncio.sleep(2)
        assert bob.room["result"]["winners"] == [0]


async def test_a_rematch_keeps_seats_alternates_the_opener_and_counts(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        assert await ann.error("rematch", accept=True) == "wrong_phase"
        assert await ann.error("rematch", accept=False) == "wrong_phase"
        await win(ann, bob)
        await ann.do("rematch", accept=True)
        await ann.do("rematch", accept=True)
        assert bob.room["phase"] == "finished"
        assert [seat["ready"] for seat in bob.room["seats"]] == [True, False]
        await bob.do("rematch", accept=True)
        assert names(bob)[-3:] == ["room", "state", "ack"]
        assert (ann.view["turn"], ann.view["board"]) == (1, [None] * 9)
        await win(bob, ann)
        assert ann.room["series"] == {"matches": 2, "wins": {"0": 1, "1": 1}, "draws": 0}


async def test_declining_a_rematch_is_leaving(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        await win(ann, bob)
        await ann.do("rematch", accept=False)
        assert ann.last("left")["code"] == bob.room["code"]
        assert await bob.error("rematch", accept=True) == "wrong_phase"
        assert [seat["seat"] for seat in bob.room["seats"]] == [1]
        assert bob.room["phase"] == "finished"


async def test_a_congested_player_skips_to_the_present(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        bob.congested = True
        await ann.act("place", cell=0)
        await bob.act("place", cell=1)
        assert len(bob.all("state")) == 1
        bob.congested = False
        bob.connection.drained()
        await settle()
        assert len(bob.all("state")) == 2
        assert bob.view == ann.view


@pytest.mark.parametrize("game", ["tictactoe", "rps"])
async def test_a_bot_plays_a_whole_series(halls, game):
    async with halls() as hall:
        (ann,) = await seated(hall, game, 1)
        await ann.do("add_bot")
        assert ann.room["seats"][1]["bot"] is True
        for _ in range(200):
            if ann.room["series"]["matches"] == 2:
                break
            if ann.room["phase"] == "finished":
                await ann.do("rematch", accept=True)
            elif game == "rps":
                await ann.ask("act", action="throw", args={"hand": "rock"})
            else:
                await ann.ask("act", action="place", args={"cell": ann.view["board"].index(None)})
            await asyncio.sleep(1)
        assert ann.room["series"]["matches"] == 2
        assert ann.last("state")["time"] < 90
