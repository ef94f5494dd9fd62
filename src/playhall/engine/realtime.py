"""A match that ticks. Tick `n` happens at match time `n / tick_rate`, so it cannot drift.

Copying the state for every input would cost more than the game. An input is undone instead by
going back to the last snapshot, and applying again what was accepted since.
"""

import math
from collections.abc import Sequence
from copy import deepcopy
from time import perf_counter
from typing import Any

from playhall.engine import bugs
from playhall.engine.audience import Audience, Post, Viewer
from playhall.engine.context import MatchContext, Setting
from playhall.engine.frame import Frame, encode_frame
from playhall.engine.match import Match, Step
from playhall.engine.pace import Pace
from playhall.engine.rules import Rules
from playhall.engine.stream import Outgoing, Stream
from playhall.game import Game, Seat

SAVE_SECONDS = 0.75
"""Leaves the commit time to finish within the second that a crash may cost."""
CATCH_UP_SECONDS = 0.25
"""A match that is further behind drops the ticks that it missed."""
REPLAY_TICKS = 6
"""An input takes a snapshot first only if undoing it would mean running more ticks than this."""
WARY_SECONDS = 5
"""For this long after a rewind each step is checked at once, so that the guilty one fails."""
REWINDS_TO_VOID = 3

_IMMUTABLE = frozenset((int, float, str, bool, type(None)))
_Entry = tuple[int, float, Step, tuple[Any, ...]]
"""An accepted input or a tick: its tick, its time, and what to call."""


class _WatchedContext(MatchContext):
    """Notes whether the rules read the clock: a tick that does may act at any moment."""

    __slots__ = ("timed",)

    @property
    def now(self) -> float:
        self.timed = True
        return self.frame.now


class RealtimeMatch(Match):
    __slots__ = (
        "_awake",
        "_checked",
        "_failed_ticks",
        "_journal",
        "_outgoing",
        "_quiet",
        "_rate",
        "_reported_at",
        "_rewinds",
        "_save_at",
        "_send_at",
        "_send_rate",
        "_stream",
        "_timer_due",
        "_wary_until",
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
        self._journal: list[_Entry] = []
        """What has happened since `_snapshot`."""
        self._checked = encode_frame(frame)
        """The last snapshot that is known to read back."""
        self._awake = True
        self._quiet = False
        """The last update had nothing to say."""
        self._send_at = 0
        self._save_at = self._timer_due = math.inf
        self._failed_ticks = 0
        self._rewinds = 0
        self._wary_until = self._reported_at = -math.inf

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
        if self._journal and frame.tick - self._journal[0][0] >= REPLAY_TICKS:
            self._mark()
            frame = self.ctx.frame
        if now > frame.now:
            # A tick that is late must not find the clock ahead of it.
            frame.now = min(now, (frame.tick + 1) / self._rate)
        # The state may keep an argument and change it, so the journal needs its own.
        kept = args if _IMMUTABLE.issuperset(map(type, args)) else deepcopy(args)
        try:
            # No rewind may pass a hook, or game and room would disagree on who is there.
            self._run(step, args, kept, doing.startswith("on_"), seat)
        except Exception as error:
            if slept:
                # The room sets no alarm after a refusal.
                self._awake = False
                self._schedule()
            raise self._refusal(doing, error) from error
        if action_id is not None:
            self.ctx.frame.ids[seat] = self._stream.acked[seat] = action_id
            if not self._journal:
                # The snapshot that was just taken has the action, so it must have its id.
                self._check()
        if self.over:
            self._send()
        if frame.timers or self._timer_due < math.inf or self.over:
            self._schedule()

    def _run(
        self, step: Step, args: tuple[Any, ...], kept: tuple[Any, ...], check: bool, seat: Seat
    ) -> None:
        """All of the step happens, or none. If the match is wary, `seat` must have a view."""
        ctx = self.ctx
        frame = ctx.frame
        try:
            step(frame.game, ctx, *args)
            effects = ctx.effects
            if frame.now < self._wary_until:
                self._stream.rehearse(frame.game, seat)
                self._check()
            elif check or (effects and (effects.result or effects.jobs)):
                self._check()
            else:
                self._journal.append((frame.tick, frame.now, step, kept))
        except Exception:
            self._undo()
            raise
        if effects is not None:
            self.effects, ctx.effects = effects, None
            self.over = effects.result is not None

    def _mark(self) -> None:
        """Moves the rollback point up to the present."""
        try:
            self._snapshot = encode_frame(self.ctx.frame)
        except Exception as error:
            self._rewind("a snapshot", error)
        self._journal.clear()

    def _check(self) -> None:
        """Takes a snapshot to store, and goes on from the copy. Raises if it cannot."""
        snapshot = encode_frame(self.ctx.frame)
        self.ctx.frame = frame = self.rules.decode_frame(snapshot)
        self._snapshot = self._checked = self.unsaved = snapshot
        self._journal.clear()
        self._save_at = frame.now + SAVE_SECONDS

    def _undo(self) -> None:
        ctx = self.ctx
        present, ctx.effects = ctx.frame, None
        try:
            ctx.frame = frame = self.rules.decode_frame(self._snapshot)
            for frame.tick, frame.now, step, args in self._journal:
                step(frame.game, ctx, *args)
        except Exception as error:
            ctx.frame = present
            self._rewind("an undo", error)
        else:
            frame.tick, frame.now, frame.ids = present.tick, present.now, present.ids
            if self._journal:
                self._mark()
        ctx.effects = None

    def _rewind(self, doing: str, error: Exception) -> None:
        """The state broke some time ago: goes back to the last that was sound."""
        bugs.report(self.rules.name, doing, error)
        present = self.ctx.frame
        self.ctx.frame = frame = self.rules.decode_frame(self._checked)
        frame.tick, frame.now, frame.ids = present.tick, present.now, present.ids
        self._snapshot = encode_frame(frame)
        self._journal.clear()
        self._rewinds = self._rewinds + 1 if frame.now < self._wary_until else 1
        self._wary_until = frame.now + WARY_SECONDS
        self._schedule()

    def flush(self) -> None:
        if self._snapshot != self._checked or self._journal:
            try:
                self._check()
            except Exception as error:
                self._rewind("a snapshot", error)

    def void(self) -> None:
        super().void()
        self.unsaved = self._checked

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
