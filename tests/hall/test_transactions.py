"""Every input happens wholly or not at all, and a game's bug harms only its own move."""

import asyncio
import math

import pytest

from playhall import Context, Game, Seat, Struct, action, require
from playhall.hall.hooks import Hooks
from tests.support.hall import seated, settle, visit

pytestmark = pytest.mark.virtual


class DiceRolled(Struct):
    value: float


class Lab(Game):
    name = "lab"
    seats = (1, 3)
    events = (DiceRolled,)

    count: int = 0
    ratio: float = 1
    notes: list[str] = []

    @action
    def meddle(self, ctx: Context, seat: Seat, then: str) -> None:
        self.count += 1
        ctx.emit(DiceRolled(ctx.random.random()))
        ctx.after(1, self.note, "timer")
        require(then != "refuse", "No.")
        if then == "raise":
            ctx.finish(winners=[seat])
            self.notes[99] = "x"
        elif then == "mistype":
            self.count = 1.5
        elif then == "nan":
            self.ratio = math.nan
        elif then == "infinite event":
            ctx.emit(DiceRolled(math.inf))
        elif then == "lambda":
            ctx.after(1, lambda ctx: None)
        elif then == "wrong arguments":
            ctx.after(1, self.note, 5)
        elif then == "stranger wins":
            ctx.finish(winners=[7])

    @action
    def whisper(self, ctx: Context, seat: Seat, to: Seat, times: int = 1) -> None:
        for n in range(times):
            ctx.emit(DiceRolled(n), to=to)

    @action
    def doom(self, ctx: Context, seat: Seat) -> None:
        ctx.after(1, self.explode)

    @action
    def ask(self, ctx: Context, seat: Seat, what: str) -> None:
        ctx.start(self.look_up, what, then=self.note, failed=self.note, timeout=5)

    @action
    def accuse(self, ctx: Context, seat: Seat, cheat: Seat) -> None:
        ctx.eject(cheat, "Caught.")

    @staticmethod
    async def look_up(resources, what: str) -> str:
        resources.append(what)
        await asyncio.sleep(100 if what == "slow" else 2)
        if what == "fail":
            raise OSError("password=hunter2")
        return 5 if what == "mistyped" else what.upper()

    def note(self, ctx: Context, text: str) -> None:
        self.notes.append(text)

    def explode(self, ctx: Context) -> None:
        raise RuntimeError("boom")

    def view(self, seat):
        return {"count": self.count, "ratio": self.ratio, "notes": self.notes}


async def playing(hall, count=2):
    players = await seated(hall, "lab", count)
    await players[0].do("start")
    return players


@pytest.mark.parametrize(
    "then",
    [
        "refuse",
        "raise",
        "mistype",
        "nan",
        "infinite event",
        "lambda",
        "wrong arguments",
        "stranger wins",
    ],
)
async def test_a_failed_move_leaves_state_timers_dice_and_events_as_they_were(halls, then):
    async with halls(Lab) as hall:
        ann, bob = await playing(hall)
        heard = len(bob.log)
        error = await ann.error("act", action="meddle", args={"then": then}, id=1)
        assert error == ("illegal" if then == "refuse" else "game_error")
        await asyncio.sleep(5)
        assert len(bob.log) == heard
        frame = ann.connection.venue.match.frame
        assert (frame.game, frame.rolls, frame.timers, frame.ids) == (Lab(), 0, {}, {})
        await ann.act("meddle", then="")
        await asyncio.sleep(2)
        assert bob.view == {"count": 1, "ratio": 1, "notes": ["timer"]}
        assert [event["name"] for event in bob.all("event")] == ["dice_rolled"]


async def test_a_bug_is_logged_by_the_authors_line(halls, caplog):
    async with halls(Lab) as hall:
        ann, _ = await playing(hall)
        answer = await ann.ask("act", action="meddle", args={"then": "raise"})
    assert "IndexError" not in answer["message"]
    assert 'self.notes[99] = "x"' in caplog.records[0].getMessage()


async def test_events_reach_only_their_seats_and_all_arrive(halls):
    async with halls(Lab) as hall:
        ann, bob, cy = await playing(hall, 3)
        await ann.act("whisper", to=1, times=500)
        assert [event["data"]["value"] for event in bob.all("event")] == list(range(500))
        assert ann.all("event") == cy.all("event") == []


async def test_a_timer_that_keeps_raising_voids_its_room_alone(halls):
    async with halls(Lab) as hall:
        doomed, other = await playing(hall), await playing(hall)
        await doomed[0].act("doom")
        await asyncio.sleep(10)
        assert doomed[1].room["result"] == {"winners": [], "reason": "void"}
        assert doomed[1].room["series"]["matches"] == 0
        await other[0].act("meddle", then="")


@pytest.mark.parametrize(
    ("what", "note"),
    [
        ("word", "WORD"),
        ("slow", "look_up took over 5 s."),
        ("fail", "look_up failed with OSError."),
        ("mistyped", "The game did not accept the job's result."),
    ],
)
async def test_a_job_comes_back_as_an_input(halls, what, note):
    async with halls(Lab, hooks=Hooks(resources=[])) as hall:
        ann, bob = await playing(hall)
        await ann.act("ask", what=what)
        await asyncio.sleep(10)
        assert bob.view["notes"] == [note]


async def test_a_job_runs_again_after_a_restart(halls):
    calls = []
    async with halls(Lab, hooks=Hooks(resources=calls)) as hall:
        ann, _ = await playing(hall)
        await ann.act("ask", what="word")
        await settle()
    async with halls(Lab, hooks=Hooks(resources=calls)) as hall:
        back = await visit(hall, token=ann.token)
        await asyncio.sleep(10)
        assert (calls, back.view["notes"]) == (["word", "word"], ["WORD"])


async def test_a_game_can_eject(halls):
    async with halls(Lab) as hall:
        ann, bob = await playing(hall)
        await ann.act("accuse", cheat=1)
        assert bob.last("left")["reason"] == "ejected"
        assert ann.room["result"] == {"winners": [0], "reason": "forfeit"}


class Stillborn(Game):
    name = "stillborn"

    def on_start(self, ctx):
        raise RuntimeError("boom")

    def view(self, seat):
        return "never shown"


async def test_a_match_that_cannot_start_is_void_and_has_no_view(halls):
    async with halls(Stillborn) as hall:
        ann, _ = await seated(hall, "stillborn")
        back = await visit(hall, token=ann.token)
        assert back.room["result"]["reason"] == "void"
        assert ann.all("state") == back.all("state") == []
