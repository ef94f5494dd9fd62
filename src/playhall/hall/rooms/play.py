"""A room at play: applies inputs to its match, stores what they did, and then tells everyone."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from playhall.engine.audience import Audience, Post
from playhall.engine.context import Effects
from playhall.engine.frame import Frame
from playhall.engine.match import Match
from playhall.engine.matches import open_match
from playhall.engine.pace import stagger
from playhall.game import Game, Seat
from playhall.hall.rooms import announcer
from playhall.hall.rooms.jobs import run_job
from playhall.hall.venue import Attendee
from playhall.lobby.codes import match_id
from playhall.lobby.room import Room
from playhall.protocol.acks import Duplicate
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Rated, Result
from playhall.protocol.message import OK, Message, Reply, ack, event, refusal
from playhall.protocol.requests import Act
from playhall.store.batch import Finished, Receipt

if TYPE_CHECKING:
    from playhall.hall.rooms.owner import Owner

HORIZON = 60.0
"""No alarm is set further ahead, so that the clock soon lets go of a closed room."""
RANKED_SECONDS = 60.0
"""To pick and get ready in a ranked room, which then starts with whoever is in it."""
STEPS_AT_ONCE = 100
"""Timers that set each other with no delay must not hold the loop."""


class Play:
    """The half of a live room that runs matches. `LiveRoom` adds who comes and goes."""

    __slots__ = (
        "_alarm",
        "_barrier",
        "_idle_at",
        "_jobs",
        "_origin",
        "_replay",
        "audience",
        "behind",
        "clock",
        "closed",
        "match",
        "outbox",
        "owner",
        "post",
        "room",
    )

    def __init__(self, owner: "Owner", room: Room) -> None:
        self.owner = owner
        self.outbox = owner.outbox
        self.clock = owner.clock
        self.room = room
        self.audience = Audience(room.rules)
        self.match: Match | None = None
        self.behind: dict[Attendee, None] = {}
        """Those who are still due the last `room` event."""
        self.closed = False
        self.post: Post = self._post_realtime if room.rules.realtime else owner.hold
        self._origin = 0.0
        """The clock's time at match time 0."""
        self._replay = 0
        """The number under which snapshots are kept, or 0 if only the last is."""
        self._barrier = 0
        """The batch that holds the last change of the room's head."""
        self._alarm = math.inf
        self._idle_at = math.inf
        self._jobs: dict[int, asyncio.Task[None]] = {}

    @property
    def code(self) -> str:
        return self.room.facts.code

    @property
    def game(self) -> str:
        return self.room.rules.name

    def act(self, attendee: Attendee, act: Act, reply: Reply) -> None:
        match, seat, outbox = self.match, attendee.seat, self.outbox
        try:
            outbox.check_room()
            if seat is None:
                raise Refusal("not_seated", "Only those with a seat can play.")
            if match is None:
                raise Refusal("wrong_phase", "The match has not started.")
            applied = match.act(seat, act, self.clock.now() - self._origin)
        except Refusal as why:
            self._refuse(attendee, reply, why)
            return
        if applied:
            self._settle(match)
        if reply:
            self.post(Message(b"", OK, reply) if applied else ack(reply, Duplicate()), (attendee,))

    def _refuse(self, attendee: Attendee, reply: Reply, why: Refusal) -> None:
        post: Post = self.outbox.send_now if why.code == "busy" else self.post
        post(refusal("act", reply, why), (attendee,))
        self.owner.refusals[why.code] += 1
        if why.code == "bad_request" and (reason := attendee.conduct.forged(self.clock.now())):
            self.eject(attendee, reason)

    def _settle(self, match: Match) -> None:
        """Follows every input: sends its views, stores its snapshot, carries out its effects."""
        effects = match.effects
        if effects is not None and match.over:
            self._touch()
        match.publish(self.post)
        if match.unsaved is not None:
            self.outbox.save((self.room.id, self._replay, None, match.unsaved))
            match.unsaved = None
        if effects is not None:
            match.effects = None
            self._carry_out(effects)
        if match.due + self._origin < self._alarm:
            self._wake_by(match.due + self._origin)

    def _carry_out(self, effects: Effects) -> None:
        if effects.result is not None:
            self._finish(effects.result)
        elif effects.jobs:
            self._touch()
            self.outbox.after(partial(self._start_jobs, self.match, effects.jobs))
        for seat, reason in effects.ejected.items():
            self._eject_seat(seat, reason)

    def _post_realtime(self, message: Message, attendees: Sequence[Attendee]) -> None:
        """Ticks wait for no commit; joins, leaves and results do."""
        outbox = self.outbox
        (outbox.hold if self._barrier > outbox.stored else outbox.send)(message, attendees)

    def _now(self) -> float:
        return self.clock.now() - self._origin

    def _open_match(self, frame: Frame[Game]) -> Match:
        room = self.room
        self._origin = self.clock.now() - frame.now
        if room.rules.realtime:
            self._origin = stagger(self._origin, room.rules.game.tick_rate, room.id)
        keep = self.owner.settings.replay_days and not room.rules.game.drop_in
        self._replay = room.head.number if keep else 0
        self.match = open_match(room.rules, room, self.audience, frame)
        return self.match

    def _resume_match(self, frame: Frame[Game]) -> Match:
        match = self._open_match(frame)
        match.over = self.room.facts.phase != "playing"
        match.resume()
        self._start_jobs(match, frame.jobs)
        return match

    def proceed(self, actor: Attendee | None = None) -> bool:
        """Follows a change of seats, picks or votes. True if that has started a match."""
        if due := self.room.due_to_start():
            self.start()
        else:
            self._changed(actor)
        return due

    def start(self) -> None:
        room = self.room
        room.start()
        game = room.rules.game
        frame = Frame(game.version, game(), self.owner.new_key())
        if self.match is not None:
            ids = self.match.frame.ids
            frame.ids = {t.seat: ids[t.seat] for t in room.facts.seats if t.seat in ids}
        match = self._open_match(frame)
        self._changed(everyone=True)
        match.begin()
        self._settle(match)

    def _finish(self, result: Result) -> None:
        room = self.room
        self._stop_jobs()
        finished = Finished.of(room, result, time.time())
        self.outbox.batch.results.append(finished)
        if finished.ranked:
            self.outbox.after(partial(self._tell_ratings, finished.match))
        room.finish(result)
        self._changed(everyone=True)

    def _tell_ratings(self, number: int, receipt: Receipt) -> None:
        if changes := receipt.ratings.get((self.room.id, number)):
            rated = event(Rated(match_id(self.room.id, number), changes))
            self.outbox.send(rated, self.audience.viewers)

    def _start_jobs(self, match: Match | None, numbers: Iterable[int], _: object = None) -> None:
        if match is not None and not match.over and not self.closed:
            for number in numbers:
                self._jobs[number] = asyncio.create_task(self._run_job(match, number))

    async def _run_job(self, match: Match, number: int) -> None:
        owner = self.owner
        job = match.frame.jobs[number]
        outcome = await run_job(match.rules, job, owner.resources, owner.settings.job_timeout)
        del self._jobs[number]
        match.complete(number, *outcome, self._now())
        self._settle(match)

    def _stop_jobs(self) -> None:
        for task in self._jobs.values():
            task.cancel()
        self._jobs.clear()

    def _touch(self) -> None:
        """The head must be stored before anything more is seen of this room."""
        outbox = self.outbox
        outbox.heads[self] = None
        self._barrier = outbox.batch.seq
        outbox.ask()

    def save_head(self) -> None:
        snapshot = None
        if (match := self.match) is not None:
            match.flush()
            snapshot, match.unsaved = match.unsaved, None
        self.outbox.batch.saves.append((self.room.id, self._replay, self.room.dump(), snapshot))

    def _changed(self, actor: Attendee | None = None, everyone: bool = False) -> None:
        """The room's facts changed: stores them, lists them and announces them."""
        facts, settings = self.room.facts, self.owner.settings
        self._touch()
        self.owner.changed[facts.code] = None
        if facts.phase == "playing":
            self._idle_at = math.inf
        elif self.room.awaits_ranked:
            self._idle_at = min(self._idle_at, self.clock.now() + RANKED_SECONDS)
            self._wake_by(self._idle_at)
        else:
            waiting = facts.phase == "waiting"
            idle = settings.waiting_seconds if waiting else settings.finished_seconds
            self._idle_at = self.clock.now() + idle
            self._wake_by(self._idle_at)
        announcer.after_change(self, actor, everyone)

    def _show(self, attendee: Attendee) -> None:
        if self.match is not None and self.match.begun:
            self.match.show((attendee,), self._now(), self.post)

    def resync(self, attendee: Attendee) -> None:
        announcer.tell(self, (attendee,))
        self.audience.reset((attendee,))
        self._show(attendee)

    def drained(self, attendee: Attendee) -> None:
        self._show(attendee)

    def _wake_by(self, when: float) -> None:
        """One alarm for the room, moved only ever forward: most moves need no new one."""
        if when < self._alarm:
            when = min(when, self.clock.now() + HORIZON)
            if when < self._alarm:
                self._alarm = when
                self.clock.wake(when, self._on_alarm)

    def _on_alarm(self, when: float) -> None:
        if when != self._alarm or self.closed:
            return
        self._alarm = -math.inf
        # The sum of a due time and the origin may round to just under that time.
        now = max(self.clock.now(), when) + 1e-6
        try:
            for _ in range(STEPS_AT_ONCE):
                match = self.match
                if match is None or match.due > now - self._origin or self.closed:
                    break
                match.advance(now - self._origin)
                self._settle(match)
            due = self._expire(now)
        finally:
            self._alarm = math.inf
        if not self.closed:
            self._wake_by(due if self.match is None else min(due, self.match.due + self._origin))

    def _expire(self, now: float) -> float:
        """Ends what has waited too long, and returns when the next thing will have."""
        raise NotImplementedError

    def eject(self, attendee: Attendee, reason: str) -> None:
        if attendee.seat is not None:
            self._eject_seat(attendee.seat, reason)

    def _eject_seat(self, seat: Seat, reason: str) -> None:
        raise NotImplementedError
