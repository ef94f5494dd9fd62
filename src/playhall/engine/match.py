"""One match: each input is a transaction on its frame.

The room applies an input, then calls `publish`, then stores `unsaved` and carries out `effects`.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import astuple

from playhall.engine import bugs
from playhall.engine.audience import Audience, Post, Rendered, Viewer
from playhall.engine.context import Effects, MatchContext, Setting
from playhall.engine.frame import Frame, encode_frame
from playhall.engine.rules import Rules
from playhall.game import Game, Refused, Seat
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Result
from playhall.protocol.numbers import decode_leniently
from playhall.protocol.requests import Act

FAILURES_TO_VOID = 3
RETRY_SECONDS = 1.0

Step = Callable[..., None]


class Match:
    __slots__ = (
        "_failures",
        "_rendered",
        "_retry_at",
        "_snapshot",
        "audience",
        "begun",
        "ctx",
        "due",
        "effects",
        "over",
        "rules",
        "unsaved",
    )

    def __init__(
        self, rules: Rules, setting: Setting, audience: Audience, frame: Frame[Game]
    ) -> None:
        self.rules = rules
        self.audience = audience
        self.ctx = MatchContext(rules, setting, frame)
        self.begun = False
        """False if `on_start` failed, so that there is no view."""
        self.over = False
        self.effects: Effects | None = None
        self.unsaved: bytes | None = None
        """A snapshot that the room should store now."""
        self.due = math.inf
        """The match time at which `advance` has work."""
        self._snapshot = b""
        """The rollback point."""
        self._rendered: Rendered = []
        self._failures = 0
        self._retry_at = 0.0

    @property
    def frame(self) -> Frame[Game]:
        return self.ctx.frame

    def begin(self) -> None:
        """Starts a new match. If the game cannot, the match is void."""
        self.audience.reset(self.audience.viewers)
        try:
            self._snapshot = encode_frame(self.frame)
            self._apply("on_start", 0.0, self._begin, ())
            self.begun = True
        except Exception as error:
            if not isinstance(error, Refusal):
                bugs.report(self.rules.name, "on_start", error)
            self.void()

    def _begin(self, game: Game, ctx: MatchContext) -> None:
        game.on_start(ctx)
        if self.rules.hooks:
            for seat, player in ctx.players.items():
                if ctx.effects is None or ctx.effects.result is None:
                    game.on_join(ctx, seat)
                    if not player.connected:
                        game.on_drop(ctx, seat)

    def resume(self) -> None:
        """Goes on from a stored frame."""
        self.begun = True
        self._snapshot = encode_frame(self.frame)
        self._schedule()

    def act(self, seat: Seat, act: Act, now: float) -> bool:
        """Applies a player's action, or raises a Refusal. False means that it is a duplicate."""
        if act.id is not None and act.id <= self.ctx.frame.ids.get(seat, -1):
            return False
        if self.over:
            raise Refusal("wrong_phase", "The match is over.")
        action = self.rules.actions.get(act.action)
        if action is None:
            known = ", ".join(self.rules.actions)
            raise Refusal("bad_request", f"There is no action {act.action[:40]!r}. Try: {known}.")
        try:
            args = astuple(decode_leniently(action.decode, act.args))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refusal("bad_request", f"Bad arguments: {str(error)[:200]}") from None
        self._apply(act.action, now, action.method, (seat, *args), seat, act.id)
        return True

    def join(self, seat: Seat, now: float) -> None:
        """Lets a late joiner in, or raises a Refusal."""
        self._apply("on_join", now, self.rules.game.on_join, (seat,))

    def notify(self, hook: str, seat: Seat, now: float) -> None:
        """Calls `on_drop` or `on_return`, which have no say in what they are told."""
        if hook in self.rules.hooks and not self.over:
            self._attempt(hook, now, getattr(self.rules.game, hook), seat)

    def leave(self, seat: Seat, now: float, replaced: bool = False) -> None:
        """The seat is given up whatever the game does: if `on_leave` fails, it is a forfeit."""

        def step(game: Game, ctx: MatchContext, on_leave: Step | None) -> None:
            ctx.frame.ids.pop(seat, None)
            ctx.reason = "forfeit"
            try:
                if on_leave is not None:
                    on_leave(game, ctx, seat)
            finally:
                ctx.reason = "finished"

        own = None if replaced else self.rules.game.on_leave
        if not self._attempt("on_leave", now, step, own) and (
            self.rules.game.drop_in or not self._attempt("on_leave", now, step, Game.on_leave)
        ):
            self.void()

    def complete(self, number: int, result: bytes | None, failure: str, now: float) -> None:
        """Gives the game a job's encoded `result`, or else why it failed."""
        job = self.frame.jobs.get(number)
        if job is None or self.over:
            return

        def step(game: Game, ctx: MatchContext, method: str, args: bytes) -> None:
            del ctx.frame.jobs[number]
            callback = self.rules.callback(method)
            callback.method(game, ctx, *callback.arguments(args))

        if result is not None:
            if self._attempt(job.then, now, step, job.then, result):
                return
            failure = "The game did not accept the job's result."
        if not self._attempt(job.failed, now, step, job.failed, encode_frame((failure,))):
            self.void()

    def advance(self, now: float) -> None:
        """Does the next piece of work that is due. The room calls again while more is."""
        if self.due <= now:
            self._fire_timer(now)

    def _fire_timer(self, now: float) -> None:
        key, timer = min(self.frame.timers.items(), key=lambda item: item[1].due)

        def step(game: Game, ctx: MatchContext, run: bool) -> None:
            del ctx.frame.timers[key]
            if run:
                callback = self.rules.callback(timer.method)
                callback.method(game, ctx, *callback.arguments(timer.args))

        # At its own time, so that a timer which sets the next one does not drift.
        at = max(timer.due, self.frame.now)
        try:
            self._apply(timer.method, at, step, (True,))
            self._failures = 0
        except Refusal as refusal:
            if refusal.code != "illegal" or not self._attempt(timer.method, at, step, False):
                self._failed(now)

    def _failed(self, now: float) -> None:
        self._failures += 1
        self._retry_at = now + RETRY_SECONDS
        self._schedule()
        if self._failures >= FAILURES_TO_VOID:
            self.void()

    def void(self) -> None:
        """Ends the match with no winner and no effect on anyone's record."""
        self.over = True
        self.due = math.inf
        self.unsaved = self._snapshot or None
        self.effects = Effects(result=Result([], "void"))

    def _attempt(self, doing: str, now: float, step: Step, *args: Any) -> bool:
        try:
            self._apply(doing, now, step, args)
        except Refusal:
            return False
        return True

    def _apply(
        self,
        doing: str,
        now: float,
        step: Step,
        args: tuple[Any, ...],
        seat: Seat = 0,
        action_id: int | None = None,
    ) -> None:
        """The transaction: all of `step(game, ctx, *args)` happens, or a Refusal is raised."""
        ctx = self.ctx
        frame = ctx.frame
        frame.now = now
        try:
            step(frame.game, ctx, *args)
            if action_id is not None:
                frame.ids[seat] = action_id
            # Play goes on from the copy, so state that would not survive a restart fails here.
            snapshot = encode_frame(frame)
            frame = self.rules.decode_frame(snapshot)
            self._rendered = self.audience.render(frame.game, self.audience.viewers)
        except Exception as error:
            ctx.frame = self.rules.decode_frame(self._snapshot)
            ctx.effects = None
            raise self._refusal(doing, error) from error
        ctx.frame = frame
        self._snapshot = self.unsaved = snapshot
        if ctx.effects is not None:
            self.effects, ctx.effects = ctx.effects, None
            self.over = self.effects.result is not None
        self._schedule()

    def _refusal(self, doing: str, error: Exception) -> Refusal:
        if isinstance(error, Refused):
            return Refusal("illegal", str(error))
        bugs.report(self.rules.name, doing, error)
        return Refusal(
            "game_error", "The game has a bug, so this was undone. See the server's log."
        )

    def _schedule(self) -> None:
        due = math.inf
        if not self.over:
            for timer in self.ctx.frame.timers.values():
                if timer.due < due:
                    due = timer.due
        self.due = due if due > self._retry_at else self._retry_at

    def flush(self) -> None:
        """Brings `unsaved` up to date. After a turn-based input it already is."""

    def publish(self, post: Post) -> None:
        """Sends what the last input changed: views first, so that an event finds its view."""
        audience = self.audience
        audience.publish(self._rendered, self.ctx.frame.now, post, self.over)
        self._rendered = []
        if self.effects is not None:
            for message, seats in self.effects.events:
                viewers = audience.viewers
                post(message, viewers if seats is None else [v for v in viewers if v.seat in seats])

    def show(self, viewers: Sequence[Viewer], now: float, post: Post) -> None:
        """Brings viewers who are new, back or no longer congested up to the present."""
        try:
            rendered = self.audience.render(self.frame.game, viewers)
        except Exception as error:
            bugs.report(self.rules.name, "view", error)
        else:
            self.audience.publish(rendered, now, post, self.over)
