"""A room on its owner: who comes and who goes."""

import math
from typing import TYPE_CHECKING, Literal

from playhall.engine.audience import Audience
from playhall.engine.frame import Frame, encode_frame, read_frame
from playhall.engine.rules import Rules
from playhall.game import Game, Seat
from playhall.hall.rooms import announcer
from playhall.hall.rooms.bots import Bot, bot_person
from playhall.hall.rooms.play import Play
from playhall.hall.rooms.room_requests import carry_out
from playhall.hall.venue import Attendee
from playhall.lobby.room import Room
from playhall.protocol.acks import Entered
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Left, Result, TakenSeat
from playhall.protocol.message import event
from playhall.protocol.requests import Request
from playhall.store.batch import Flag

if TYPE_CHECKING:
    from playhall.hall.rooms.owner import Owner

Role = Literal["player", "spectator", "screen"]
Why = Literal["left", "kicked", "ejected", "timeout", "closed"]


class LiveRoom(Play):
    __slots__ = ("_attendees", "_away", "_kicked", "_stored")

    def __init__(self, owner: "Owner", room: Room) -> None:
        super().__init__(owner, room)
        self._attendees: dict[str, Attendee] = {}
        self._away: dict[str, float] = {}
        """When each dropped player's grace ends."""
        self._kicked: tuple[str, ...] = ()
        self._stored: Frame[Game] | None = None
        """A recovered match. It stands still until someone is back."""

    def open(self) -> None:
        self._changed()

    def recover(self, frame: Frame[Game] | None) -> None:
        """Takes the room up after a restart, with everyone away and their grace counted anew."""
        self._stored = frame
        self._idle_at = self.clock.now() + self.owner.settings.waiting_seconds
        self._wake_by(self._idle_at)
        for player in self.room.people():
            self._await(player)

    def _revive(self) -> None:
        frame, self._stored = self._stored, None
        room = self.room
        lost = [t for t in room.facts.seats if t.connected and t.id in self._away]
        for taken in lost:
            room.update(taken, connected=False)
        if frame is not None:
            match = self._resume_match(frame)
            for taken in lost:
                self._notify("on_drop", taken.seat)
            self._settle(match)
        for taken in room.facts.seats:
            if taken.bot and taken.id not in self._attendees:
                self._attend_bot(taken)

    def reload(self, rules: Rules) -> None:
        """Goes on under new code for its game. Raises, having changed nothing, if it cannot."""
        room, match = self.room, self.match
        options = rules.stored_options(room.facts.options)
        frame = match.frame if match is not None and match.begun else self._stored
        frame = frame and read_frame(rules.game, encode_frame(frame))
        room.change_rules(rules, options)
        before, self.audience = self.audience, Audience(rules)
        for attendee in self._attendees.values():
            before.remove(attendee)
            self.audience.add(attendee)
        if self._stored is not None:
            self._stored = frame
        elif frame is not None:
            if not rules.realtime:
                frame.now = self._now()
            self._stop_jobs()
            match = self._resume_match(frame)
            self._settle(match)
            match.show(self.audience.viewers, self._now(), self.post)
        self._changed()

    def holds(self, attendee: Attendee) -> bool:
        return self.keeps(attendee.person.id)

    def keeps(self, player: str) -> bool:
        """Whether this player has a place here that they cannot simply walk away from."""
        return self.room.facts.phase != "finished" and self.owner.seats.get(player) is self

    def enter(self, attendee: Attendee, role: Role = "player", team: int | None = None) -> Entered:
        """Lets someone in. Only then do they leave the finished room that they may be in."""
        room, person = self.room, attendee.person
        self._check_entry(attendee, role)
        if not self._attendees:
            self._revive()
        taken = None
        if role == "player":
            taken = room.sit(person, team=team)
            room.keep_data(taken.seat, attendee.data)
            self._join_match(taken)
        if attendee.venue is self:
            self._detach(attendee)
            room.facts.spectators -= 1
        elif attendee.venue is not None:
            attendee.venue.vacate(attendee)
        if role == "screen":
            room.head.screen, room.facts.host = person, person.id
        if role == "spectator":
            room.facts.spectators += 1
        else:
            self.owner.seat(person.id, self)
        self._attach(attendee, taken)
        if role == "spectator":
            announcer.tell_in_turns(self, (attendee,))
            self._show(attendee)
        else:
            self._arrived(attendee)
        return Entered(self.code, None if taken is None else taken.seat)

    def _check_entry(self, attendee: Attendee, role: Role) -> None:
        room, player, limit = self.room, attendee.person.id, self.owner.settings.spectators
        self.outbox.check_room()
        if self.owner.seats.get(player) is self or (attendee.venue is self and role != "player"):
            raise Refusal("already_seated", "You are already in this room.")
        if player in self._kicked:
            raise Refusal("forbidden", "You were removed from this room.")
        if role != "player" and not room.rules.game.spectators:
            raise Refusal("forbidden", f"{room.rules.title} has no view for those who do not play.")
        if role == "spectator" and room.facts.spectators >= limit:
            raise Refusal("room_full", f"A room has at most {limit} spectators.")

    def _join_match(self, taken: TakenSeat) -> None:
        if self.match is not None:
            try:
                self.match.join(taken.seat, self._now())
            except Refusal:
                self.room.stand(taken)
                raise
            self.room.note_joiner(taken, self.match.frame.now)

    def _arrived(self, attendee: Attendee) -> None:
        if not self.proceed(attendee) and self.match is not None:
            self._settle(self.match)
            self._show(attendee)

    def add_bot(self, team: int | None = None) -> None:
        room = self.room
        if not room.rules.has_bot or room.facts.ranked:
            raise Refusal("forbidden", "No bot can play in this room.")
        taken = room.sit(bot_person(room), team=team, bot=True)
        self._join_match(taken)
        self._arrived(self._attend_bot(taken))

    def _attend_bot(self, taken: TakenSeat) -> Attendee:
        bot = Bot(self, taken)
        self._attach(bot, taken)
        return bot

    def resume(self, attendee: Attendee) -> None:
        """Gives a player's place to their new connection."""
        person = attendee.person
        if not self._attendees:
            self._revive()
        if (old := self._attendees.get(person.id)) is not None:
            if old.number > attendee.number:
                return
            self._detach(old)
        if self.owner.seats.get(person.id) is not self:
            return
        self._away.pop(person.id, None)
        if taken := self.room.seat_of(person.id):
            returning = not taken.connected
            self.room.update(taken, True, person)
            if returning:
                self._notify("on_return", taken.seat)
        self._attach(attendee, taken)
        self._arrived(attendee)

    def _notify(self, hook: str, seat: Seat) -> None:
        if (match := self.match) is not None:
            match.notify(hook, seat, self._now())
            self._settle(match)

    def _attach(self, attendee: Attendee, taken: TakenSeat | None) -> None:
        attendee.seat = None if taken is None else taken.seat
        self._attendees[attendee.person.id] = attendee
        self.audience.add(attendee)
        attendee.place(self)

    def _detach(self, attendee: Attendee) -> None:
        del self._attendees[attendee.person.id]
        self.behind.pop(attendee, None)
        self.audience.remove(attendee)
        attendee.seat = None
        attendee.place(None)

    def drop(self, attendee: Attendee) -> None:
        player = attendee.person.id
        if self._attendees.get(player) is not attendee:
            return
        if self.owner.seats.get(player) is not self:
            self.remove(player)
            return
        self._detach(attendee)
        self._await(player)
        if taken := self.room.seat_of(player):
            self.room.update(taken, connected=False)
            self._changed()
            self._notify("on_drop", taken.seat)

    def _await(self, player: str) -> None:
        grace = self.room.rules.game.grace
        until = self.clock.now() + (self.owner.settings.grace if grace is None else grace)
        self._away[player] = until
        self._wake_by(until)

    def _expire(self, now: float) -> float:
        if self._idle_at <= now:
            if self.room.awaits_ranked and self.room.game_agrees():
                self.start()
            else:
                self.close("The room stood idle for too long.")
        if self._away:
            gone = [player for player, until in self._away.items() if until <= now]
            # Of several who all went at one moment, none is the loser.
            nobody = self._stored is not None or 1 < len(gone) == len(self.room.people())
            for player in gone:
                if nobody:
                    self.close("Nobody came back.")
                elif player in self._away:
                    self.remove(player, "timeout")
            return min(self._idle_at, min(self._away.values(), default=math.inf))
        return self._idle_at

    def vacate(self, attendee: Attendee) -> None:
        if self._attendees.get(attendee.person.id) is attendee:
            self.remove(attendee.person.id)

    def remove(self, player: str, why: Why = "left", message: str = "") -> None:
        """Takes someone out of the room for good, be they player, bot, screen or spectator."""
        room = self.room
        if self._stored is not None:
            self._revive()
        if (attendee := self._attendees.get(player)) is not None:
            self._detach(attendee)
            self.outbox.hold(event(Left(self.code, why, message)), (attendee,))
        self._away.pop(player, None)
        self.owner.unseat(player, self)
        if taken := room.seat_of(player):
            self._touch()
            self._give_up(taken)
        elif room.head.screen is not None and room.head.screen.id == player:
            room.head.screen = None
            room.choose_host()
        elif attendee is not None:
            room.facts.spectators -= 1
            announcer.tell_in_turns(self, ())
            return
        if self.closed:
            return
        if not room.people():
            self.close("Everyone has left.")
        elif room.awaits_ranked and len(room.facts.seats) < room.facts.needs:
            self.close("Too few players are left. Queue again.")
        else:
            self.proceed()

    def _give_up(self, taken: TakenSeat) -> None:
        room, match = self.room, self.match
        if match is None or match.over:
            room.stand(taken)
            return
        replaced = room.rules.game.replace_leavers and not room.facts.ranked
        match.leave(taken.seat, self._now(), replaced)
        room.note_leaver(taken, match.frame.now)
        if replaced:
            self._attend_bot(room.hand_to_bot(taken, bot_person(room)))
            self._notify("on_return", taken.seat)
        else:
            room.stand(taken)
        self._settle(match)

    def _eject_seat(self, seat: Seat, reason: str) -> None:
        taken = next((t for t in self.room.facts.seats if t.seat == seat), None)
        if taken is not None and not self.closed:
            if not taken.bot:
                self.outbox.batch.flags.append(Flag(taken.id, self.game, reason))
            self.expel(taken, "ejected", reason)

    def expel(self, taken: TakenSeat, why: Why, message: str) -> None:
        """As `remove`, and they may not come back."""
        if not taken.bot:
            self._kicked += (taken.id,)
        self.remove(taken.id, why, message)

    def close(self, message: str) -> None:
        """Ends the room. A match that is still on is void, unless its players all left it."""
        if self.closed:
            return
        room = self.room
        if room.facts.phase == "playing" and not room.rules.game.drop_in:
            stayed = [taken.seat for taken in room.facts.seats]
            self._finish(Result([], "void") if room.people() else Result(stayed, "forfeit"))
        self.outbox.hold(event(Left(self.code, "closed", message)), self.audience.viewers)
        self.outbox.heads.pop(self, None)
        self.outbox.batch.closed.append(room.id)
        for player in room.people():
            self.owner.unseat(player, self)
        self.abandon()

    def abandon(self) -> None:
        """Stops the room on this node, and leaves it as it is in the store."""
        self.closed = True
        self._stop_jobs()
        self._away.clear()
        for attendee in list(self._attendees.values()):
            self._detach(attendee)
        # A realtime room's own method would keep it in a cycle.
        self.post = self.owner.hold
        self.owner.forget(self)

    def handle(self, attendee: Attendee, request: Request) -> None:
        carry_out(self, attendee, request)
