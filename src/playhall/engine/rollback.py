"""A match whose steps are undone by going back to a snapshot, and applying again those since.

Copying the state for every input and tick would cost more than a realtime game does.
"""

import math
from copy import deepcopy
from typing import Any

from playhall.engine import bugs
from playhall.engine.audience import Audience
from playhall.engine.context import Setting
from playhall.engine.encoding import to_json
from playhall.engine.frame import Frame, encode_frame
from playhall.engine.match import Match, Step
from playhall.engine.rules import Rules
from playhall.game import Game, Seat

SAVE_SECONDS = 0.75
"""Leaves the commit time to finish within the second that a crash may cost."""
REPLAY_TICKS = 6
"""An input takes a snapshot first only if undoing it would mean running more ticks than this."""
WARY_SECONDS = 5
"""For this long after a rewind each step is checked at once, so that the guilty one fails."""

_IMMUTABLE = frozenset((int, float, str, bool, type(None)))
_Entry = tuple[int, float, Step, tuple[Any, ...]]
"""An accepted input or a tick: its tick, its time, and what to call."""


class RollbackMatch(Match):
    """The half of a realtime match that keeps its state sound. `RealtimeMatch` adds the ticks."""

    __slots__ = ("_checked", "_journal", "_rewinds", "_save_at", "_wary_until")

    def __init__(
        self, rules: Rules, setting: Setting, audience: Audience, frame: Frame[Game]
    ) -> None:
        super().__init__(rules, setting, audience, frame)
        self._journal: list[_Entry] = []
        """What has happened since `_snapshot`."""
        self._checked = encode_frame(frame)
        """The last snapshot that is known to read back."""
        self._save_at = math.inf
        self._rewinds = 0
        """How many came in a row, each while the match was still wary."""
        self._wary_until = -math.inf

    def _input(
        self, step: Step, args: tuple[Any, ...], check: bool, seat: Seat, action_id: int | None
    ) -> None:
        """Runs a step that is no tick, and so may well be refused."""
        if self._journal and self.ctx.frame.tick - self._journal[0][0] >= REPLAY_TICKS:
            self._mark()
        # The state may keep an argument and change it, so the journal needs its own.
        kept = args if _IMMUTABLE.issuperset(map(type, args)) else deepcopy(args)
        self._run(step, args, kept, check, seat)
        if action_id is not None:
            self.ctx.frame.ids[seat] = action_id
            if not self._journal:
                # The snapshot that was just taken has the action, so it must have its id.
                self._check()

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
                if any(viewer.seat == seat for viewer in self.audience.viewers):
                    to_json(frame.game.view(seat))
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
