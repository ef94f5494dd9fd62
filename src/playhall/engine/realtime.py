"""A match that ticks. Tick `n` happens at match time `n / tick_rate`, so it cannot drift."""

import math
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from playhall.engine import bugs
from playhall.engine.audience import Audience, Post, Viewer
from playhall.engine.context import MatchContext, Setting
from playhall.engine.frame import Frame, encode_frame
from playhall.engine.match import Step
from playhall.engine.pace import Pace
from playhall.engine.rollback import SAVE_SECONDS, RollbackMatch
from playhall.engine.rules import Rules
from playhall.engine.stream import Outgoing, Stream
from playhall.game import Game, Seat

CATCH_UP_SECONDS = 0.25
"""A match that is further behind drops the ticks that it missed."""
REWINDS_TO_VOID = 3


class _WatchedContext(MatchContext):
    """Notes whether the rules read the clock: a tick that does may act at any moment."""

    __slots__ = ("timed",)

    @property
    def now(self) -> float:
        self.timed = True
        return self.frame.now


class RealtimeMatch(RollbackMatch):
    __slots__ = (
        "_awake",
        "_failed_ticks",
        "_outgoing",
        "_quiet",
        "_rate",
        "_reported_at",
        "_send_at",
        "_send_rate",
        "_stream",
        "_timer_due",
        "pace",
    )

    ctx: _WatchedContext

    def __init__(
        self, rules: Rules, setting: Setting, audience: Audience, frame: Frame[Game]
    ) -> None:
        super().__init__(rules, setting, audience, frame)
        self.ctx = _WatchedContext(rules, setting, frame)
        self._rate = rate = rules.game.tick_rate
        asked = getattr(setting.options, "send_rate", None) or rules.game.send_rate or rate
        self._send_rate = min(max(asked, 1), rate)
        self.pace = Pace(rules.name, 1 / rate)
        self._stream = Stream(audience, rules.shared_view)
        self._outgoing: Outgoing = []
        self._awake = True
        self._quiet = False
        """The last update had nothing to say."""
        self._send_at = 0
        self._timer_due = math.inf
        self._failed_ticks = 0
        self._reported_at = -math.inf

    def begin(self) -> None:
        super().begin()
        if not self.over:
            self._send()
            self._schedule()

    def notify(self, hook: str, seat: Seat, now: float) -> None:
        self._wake(now)
        super().notify(hook, seat, now)

    def complete(self, number: int, result: bytes | None, failure: str, now: float) -> None:
        super().complete(number, result, failure, now)
        self.flush()

    def _apply(
        self,
        doing: str,
        now: float,
        step: Step,
        args: tuple[Any, ...],
        seat: Seat = 0,
        action_id: int | None = None,
    ) -> None:
        slept = not self._awake
        if slept:
            self._wake(now)
        frame = self.ctx.frame
        if now > frame.now:
            # A tick that is late must not find the clock ahead of it.
            frame.now = min(now, (frame.tick + 1) / self._rate)
        try:
            # No rewind may pass a hook, or game and room would disagree on who is there.
            self._input(step, args, doing.startswith("on_"), seat, action_id)
        except Exception as error:
            if slept:
                # The room sets no alarm after a refusal.
                self._awake = False
                self._schedule()
            raise self._refusal(doing, error) from error
        if action_id is not None:
            self._stream.acked[seat] = action_id
        if self.over:
            self._send()
        if self.ctx.frame.timers or self._timer_due < math.inf or self.over:
            self._schedule()

    def advance(self, now: float) -> None:
        if not self._awake:
            self._wake(min(now, self._timer_due))
        frame, rate, pace = self.ctx.frame, self._rate, self.pace
        latest = int(now * rate + 1e-6)
        # Ticks that are slower than the clock can never catch up with it.
        most = 1 if pace.run > 1 else max(CATCH_UP_SECONDS * rate, 2)
        if latest - frame.tick > most:
            pace.fell_behind(latest - frame.tick - 1, now)
            frame.tick = latest - 1
        if self._timer_due <= min(now, (frame.tick + 1) / rate):
            self._fire_timer(now)
        elif frame.tick < latest:
            started = perf_counter()
            self._tick(caught_up=frame.tick + 1 == latest)
            took = perf_counter() - started
            for observer in self.rules.tick_observers:
                observer(took)
            if took * rate > 1:
                pace.overran(took, now)
            else:
                pace.run = 0
        self._schedule()

    def _tick(self, caught_up: bool) -> None:
        ctx, rate = self.ctx, self._rate
        frame = ctx.frame
        frame.tick = tick = frame.tick + 1
        frame.now = tick / rate
        if not self.audience.viewers:
            self._sleep()
            return
        saving = (tick + 1) / rate > self._save_at
        before = None
        if saving and self._quiet:
            self.flush()
            before, ctx.timed = encode_frame(ctx.frame), False
        dt = (1 / rate,)
        try:
            self._run(self.rules.game.tick, dt, dt, False, self.audience.viewers[0].seat)
            self._failed_ticks = 0
        except Exception as error:
            before = None
            self._fail_tick(error)
        if self.over or (caught_up and tick >= self._send_at):
            self._send()
        if saving and not self.over:
            self.flush()
            # Rules are pure: a tick that changed nothing, blind to the clock, will do so again.
            if before == self._checked and not ctx.timed and self.effects is None:
                self._send()
                self._sleep()

    def _fail_tick(self, error: Exception) -> None:
        """The match goes on without that tick, unless all have failed for a second."""
        if self.frame.now > self._reported_at + 1:
            self._reported_at = self.frame.now
            bugs.report(self.rules.name, "tick", error)
        self._failed_ticks += 1
        if self._failed_ticks >= max(self._rate, 3):
            self.void()

    def _send(self) -> None:
        frame, rate, sends = self.ctx.frame, self._rate, self._send_rate
        self._send_at = math.ceil((frame.tick * sends // rate + 1) * rate / sends)
        try:
            outgoing = self._stream.update(frame, self.over)
        except Exception as error:
            self._rewind("view", error)
            if self._rewinds >= REWINDS_TO_VOID and not self.over:
                self.void()
        else:
            self._outgoing += outgoing
            self._quiet = not outgoing

    def _sleep(self) -> None:
        self.flush()
        self._awake = False

    def _wake(self, now: float) -> None:
        """The ticks that were slept through are not owed."""
        if not self._awake:
            self._awake = True
            self._skip_to(now)
            self._save_at = now + SAVE_SECONDS
            self._schedule()

    def _skip_to(self, now: float) -> None:
        frame = self.ctx.frame
        frame.now = max(frame.now, min(now, self._timer_due))
        frame.tick = max(frame.tick, int(frame.now * self._rate))

    def resume(self) -> None:
        self.audience.reset(self.audience.viewers)
        self._save_at = 0
        super().resume()

    def _schedule(self) -> None:
        frame = self.ctx.frame
        if frame.timers or self.over:
            super()._schedule()
            self._timer_due = self.due
        else:
            self._timer_due = math.inf
        ticking = self._awake and not self.over
        self.due = (frame.tick + 1) / self._rate if ticking else self._timer_due

    def publish(self, post: Post) -> None:
        if self._outgoing:
            for message, viewers in self._outgoing:
                post(message, viewers)
            self._outgoing = []
        if self.effects is not None:
            super().publish(post)

    def show(self, viewers: Sequence[Viewer], now: float, post: Post) -> None:
        if not (self._awake or self.over):
            self._skip_to(now)
        try:
            outgoing = self._stream.show(self.ctx.frame, viewers, self.over)
        except Exception as error:
            bugs.report(self.rules.name, "view", error)
        else:
            for message, group in outgoing:
                post(message, group)
