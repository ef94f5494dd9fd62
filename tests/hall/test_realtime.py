"""A room that ticks, as its players see it."""

import asyncio
import itertools
import logging

import pytest

from playhall import Context, Game, Seat, Struct, action, require
from playhall.engine import pace, realtime
from playhall.protocol.delta import Decoder
from tests.support.docs import blocks
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual


class Rang(Struct):
    at: float


class Gauges(Struct):
    ticks: int
    total: int
    ratio: float
    notes: list[list[int]]
    rolls: list[int]


class Counter(Game):
    name = "counter"
    seats = (1, 8)
    drop_in = True
    spectators = True
    tick_rate = 60
    events = (Rang,)

    class Options(Struct):
        send_rate: int | None = None

    ticks: int = 0
    total: int = 0
    ratio: float = 0
    notes: list[list[int]] = []
    rolls: list[int] = []
    running: bool = True
    failing: int = 0
    wake_at: float | None = None

    def tick(self, ctx: Context, dt: float) -> None:
        TICKS.append(self.ticks)
        if self.wake_at is not None and ctx.now >= self.wake_at:
            self.running = True
        self.ticks += self.running
        if self.failing and ctx.now < self.failing:
            self.total = -1
            raise KeyError("the tick's bug")

    @action
    def add(self, ctx: Context, seat: Seat, amount: int) -> None:
        self.total += amount
        self.rolls.append(ctx.random.randrange(10**9))
        if amount < 0:
            ctx.emit(Rang(-1))
            ctx.after(0.1, self.ring)
        require(amount != -1, "No.")
        assert amount != -2

    @action
    def note(self, ctx: Context, seat: Seat, numbers: list[int]) -> None:
        self.notes.append(numbers)
        numbers.append(0)

    @action
    def pause(self, ctx: Context, seat: Seat, until: float | None = None) -> None:
        self.running, self.wake_at = False, until

    @action
    def alarm(self, ctx: Context, seat: Seat, seconds: float) -> None:
        ctx.after(seconds, self.ring)

    def ring(self, ctx: Context) -> None:
        self.running = True
        ctx.emit(Rang(ctx.now))

    @action
    def fail(self, ctx: Context, seat: Seat, until: int) -> None:
        self.failing = until

    @action
    def spoil(self, ctx: Context, seat: Seat, how: str) -> None:
        if how == "type":
            self.total = 1.5
        else:
            self.ratio = float(how)

    @action
    def win(self, ctx: Context, seat: Seat) -> None:
        self.total = 99
        ctx.finish(winners=[seat])

    def view(self, seat: Seat | None) -> Gauges:
        return Gauges(self.ticks, self.total, self.ratio, self.notes, self.rolls)


TICKS = []


@pytest.fixture(autouse=True)
def no_real_time(monkeypatch):
    """Else a busy machine would add overruns to the log."""
    monkeypatch.setattr(realtime, "perf_counter", lambda: asyncio.get_running_loop().time())


def updates(visitor):
    decoder = Decoder()
    sent = [(name, body) for name, body in visitor.log if name in ("state", "delta")]
    return [getattr(decoder, name)(body) for name, body in sent]


async def join(hall, host, **auth):
    visitor = await visit(hall, "Guest", **auth)
    await visitor.do("join", code=host.room["code"])
    return visitor


async def ticks_during(seconds):
    TICKS.clear()
    await asyncio.sleep(seconds)
    return len(TICKS)


def spend(monkeypatch, cost):
    """Makes each tick of Counter take `cost()` seconds of the virtual clock."""
    loop, tick = asyncio.get_running_loop(), Counter.tick

    def slow(self, ctx, dt):
        loop._jumping.now += cost()
        tick(self, ctx, dt)

    monkeypatch.setattr(Counter, "tick", slow)


async def test_a_minute_with_8_ms_of_work_a_tick_has_3600_ticks(halls, monkeypatch, caplog):
    spend(monkeypatch, lambda: 0.008)
    async with halls(Counter) as hall:
        await seated(hall, "counter", 1)
        assert await ticks_during(60) == pytest.approx(3600, abs=1)
    assert not caplog.records


async def test_a_short_stall_is_made_up_and_a_long_one_dropped(halls, monkeypatch, caplog):
    stalls = itertools.chain([0] * 30, [0.1], [0] * 100, [5], itertools.repeat(0))
    spend(monkeypatch, lambda: next(stalls))
    monkeypatch.setattr(pace, "REPORT_SECONDS", 0)
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        assert await ticks_during(2) == pytest.approx(120, abs=1)
        assert "1 ticks overran their 16.7 ms (the worst took 100.0 ms)" in caplog.text
        assert await ticks_during(7) == pytest.approx(120, abs=3)
        assert "ticks were dropped" in caplog.text
        assert ann.last("state")["tick"] == pytest.approx(9 * 60, abs=3)


async def test_a_game_too_slow_for_its_rate_still_sends_and_logs_seldom(halls, monkeypatch, caplog):
    spend(monkeypatch, lambda: 0.025)
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await asyncio.sleep(5)
        assert len(ann.all("state")) > 150
    assert len(caplog.records) == 1


@pytest.mark.parametrize("rate", [60, 25, 20, 1])
async def test_a_room_sends_at_its_own_rate_and_ticks_at_the_games(halls, rate):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1, send_rate=rate)
        ann.log.clear()
        assert await ticks_during(4) == pytest.approx(240, abs=1)
        assert len(ann.all("state")) == pytest.approx(4 * rate, abs=1)


async def test_updates_carry_the_tick_the_time_and_the_viewers_own_last_input(halls):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        bob, eve = await join(hall, ann, sync="delta"), await join(hall, ann, sync="delta")
        await asyncio.sleep(0.1)
        await ann.do("act", action="add", args={"amount": 1}, id=5)
        await bob.do("act", action="add", args={"amount": 2}, id=9)
        assert (await bob.do("act", action="add", args={"amount": 2}, id=9))["duplicate"]
        await asyncio.sleep(0.1)
        full, delta, other = (updates(visitor)[-1] for visitor in (ann, bob, eve))
        assert (full.last_id, delta.last_id, other.last_id) == (5, 9, None)
        assert full.view == delta.view
        assert (full.tick, full.time) == (delta.tick, delta.time)
        assert delta.time == round(delta.tick / 60, 3)
        assert all((update.last_id == 9) == (update.view["total"] == 3) for update in updates(bob))


@pytest.mark.parametrize(("amount", "code"), [(-1, "illegal"), (-2, "game_error")])
async def test_a_failed_input_is_undone_and_those_around_it_are_not(halls, amount, code):
    async def play(*amounts):
        async with halls(Counter) as hall:
            hall.owner.new_key = lambda: b"the same key"
            (ann,) = await seated(hall, "counter", 1)
            await asyncio.sleep(0.3)
            ann.send("act", action="note", args={"numbers": [7]})
            acks = [ann.send("act", action="add", args={"amount": n}) for n in amounts]
            await asyncio.sleep(0.5)
            assert not ann.all("event")
            return [ack.result().get("error") for ack in acks], ann.view

    errors, view = await play(1, amount, 10, amount, 100)
    assert errors == [None, code, None, code, None]
    assert (view["total"], view["notes"]) == (111, [[7, 0]])
    _, clean = await play(1, 10, 100)
    assert view == {**clean, "ticks": pytest.approx(clean["ticks"], abs=1)}


async def test_a_tick_that_fails_for_a_moment_is_left_out(halls, caplog):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await asyncio.sleep(0.5)
        await ann.act("fail", until=1)
        await asyncio.sleep(1.5)
        assert ann.room["phase"] == "playing"
        assert {state["view"]["total"] for state in ann.all("state")} == {0}
        assert ann.view["ticks"] == pytest.approx(90, abs=3)
    assert len(caplog.records) == 1


async def test_a_tick_that_keeps_raising_voids_that_room_alone(halls, caplog):
    async with halls(Counter) as hall:
        (ann,), (bob,) = await seated(hall, "counter", 1), await seated(hall, "counter", 1)
        await ann.act("fail", until=999)
        await asyncio.sleep(3)
        assert ann.room["result"] == {"winners": [], "reason": "void"}
        assert bob.view["ticks"] == pytest.approx(180, abs=2)
        assert "the tick's bug" in caplog.text


@pytest.mark.parametrize("sync", ["full", "delta"])
@pytest.mark.parametrize("how", ["nan", "inf", "type"])
async def test_state_that_cannot_be_sent_or_stored_is_reported_and_undone(halls, caplog, how, sync):
    async with halls(Counter) as hall:
        ann = await visit(hall, "Ann", sync=sync)
        await ann.do("create", game="counter")
        await ann.act("spoil", how=how)
        await asyncio.sleep(1)
        assert [record.levelno for record in caplog.records] == [logging.ERROR]
        assert await ann.error("act", action="spoil", args={"how": how}) == "game_error"
        await ann.act("add", amount=4)
        await asyncio.sleep(0.1)
        assert ann.room["phase"] == "playing"
        assert {update.view["ratio"] for update in updates(ann)} == {0}
        assert updates(ann)[-1].view["total"] == 4


async def test_a_view_that_always_fails_voids_the_room(halls, monkeypatch):
    monkeypatch.setattr(Counter, "view", lambda self, seat: {"ratio": float("nan")})
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await asyncio.sleep(2)
        assert ann.room["result"]["reason"] == "void"
        assert not ann.all("state")


async def test_an_idle_room_stops_ticking_until_an_input_or_a_timer(halls):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await ann.act("pause")
        await asyncio.sleep(2)
        assert await ticks_during(100) == 0
        bob = await join(hall, ann)
        assert bob.last("state")["time"] == pytest.approx(102, abs=0.1)
        await ann.act("add", amount=1)
        await ann.act("alarm", seconds=30)
        await asyncio.sleep(0.02)
        assert bob.view["total"] == 1
        assert await ticks_during(29.9) < 100
        await asyncio.sleep(0.1)
        assert ann.last("event")["data"]["at"] == pytest.approx(132, abs=0.1)
        assert await ticks_during(1) == pytest.approx(60, abs=1)


async def test_a_refused_input_leaves_an_idle_room_asleep_with_its_clock_running(halls, caplog):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await ann.act("pause")
        await asyncio.sleep(5)
        assert await ann.error("act", action="add", args={"amount": -1}) == "illegal"
        assert await ticks_during(5) == 0
        await ann.act("alarm", seconds=1)
        await asyncio.sleep(2)
        assert ann.last("event")["data"]["at"] == pytest.approx(11, abs=0.1)
    assert not caplog.records


async def test_a_still_room_whose_tick_watches_the_clock_stays_awake(halls):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await ann.act("pause", until=10)
        await asyncio.sleep(11)
        assert ann.view["ticks"] == pytest.approx(60, abs=3)


async def test_an_empty_room_stands_still_and_a_returning_player_gets_the_present(halls):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        await asyncio.sleep(1)
        ann.drop()
        assert await ticks_during(20) == 0
        back = await visit(hall, token=ann.token, sync="delta")
        await asyncio.sleep(1)
        assert updates(back)[0].time == pytest.approx(21, abs=0.1)
        assert updates(back)[-1].view["ticks"] == pytest.approx(120, abs=3)


@pytest.mark.parametrize("sync", ["full", "delta"])
async def test_a_slow_client_skips_to_the_present_and_others_keep_their_rate(halls, sync):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        slow = await join(hall, ann, sync=sync)
        await asyncio.sleep(0.5)
        slow.congested, had, others_had = True, len(slow.log), len(ann.log)
        await asyncio.sleep(5)
        assert len(slow.log) == had
        assert len(ann.log) - others_had == pytest.approx(300, abs=1)
        slow.congested = False
        slow.connection.drained()
        await asyncio.sleep(0.5)
        assert slow.log[had][1]["view"]["ticks"] > 325
        truth = {update.tick: update.view for update in updates(ann)}
        assert all(update.view == truth[update.tick] for update in updates(slow)[1:])


async def test_the_last_view_precedes_the_result_and_survives_a_restart(halls):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1, send_rate=1)
        await asyncio.sleep(0.2)
        await ann.do("act", action="win", id=3)
        assert [name for name, _ in ann.log[-3:]] == ["state", "room", "ack"]
        assert (ann.view["total"], ann.last("state")["last_id"]) == (99, 3)
        assert [update.over for update in updates(ann)][-2:] == [False, True]
        assert await ticks_during(1) == 0
    async with halls(Counter) as hall:
        back = await visit(hall, token=ann.token)
        assert (back.view, back.room["last_id"]) == (ann.view, 3)


async def test_a_room_is_saved_more_than_once_a_second_but_not_every_tick(halls):
    async with halls(Counter) as hall:
        (ann,) = await seated(hall, "counter", 1)
        before = hall.outbox.stored
        for _ in range(100):
            ann.send("act", action="add", args={"amount": 1})
            await asyncio.sleep(0.1)
        assert 11 <= hall.outbox.stored - before <= 20


async def test_rooms_tick_at_a_few_moments_spread_over_the_frame(halls, monkeypatch):
    moments, loop = set(), asyncio.get_running_loop()
    spend(monkeypatch, lambda: moments.add(round(loop.time(), 4)) or 0)
    async with halls(Counter) as hall:
        for _ in range(40):
            Visitor(hall, name="Host").send("create", game="counter")
        await settle()
        moments.clear()
        await asyncio.sleep(1)
        assert len(moments) == pytest.approx(pace.PHASES * 60, abs=pace.PHASES)


async def test_the_documented_game_plays(halls):
    scope = {"__name__": __name__}
    for block in blocks("docs/realtime.md", "python"):
        exec(block, scope)
    async with halls(scope["Drift"], scope["Night"]) as hall:
        ann, bob = await seated(hall, "drift", 2)
        await asyncio.sleep(0.1)
        assert ann.view["boats"].keys() == {"0", "1"}
        await ann.act("sail", heading=0)
        await asyncio.sleep(10)
        assert ann.view["boats"].keys() == {"0"}
        assert ann.view["boats"]["0"]["x"] == pytest.approx(1200, abs=10)
        assert bob.view["boats"].keys() == {"1"}
        ann, bob = await seated(hall, "night", 2)
        await ann.act("sail", heading=0)
        await asyncio.sleep(1.5)
        assert bob.view["boats"].keys() == {"1"}
