"""A room that a player has a place in, and that cannot be played just now."""

from typing import TYPE_CHECKING

from playhall.hall.venue import Attendee
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Left
from playhall.protocol.message import Reply, event, refusal
from playhall.protocol.requests import Act, Leave, Request

if TYPE_CHECKING:
    from playhall.hall.rooms.owner import Owner


class Limbo:
    """A venue that says `busy` to everything but leaving."""

    UNREADABLE = "No server that is running can load this room. Wait for one, or leave."
    FENCED = "The server has lost touch with your room, and is looking for it. Try again shortly."

    def __init__(self, owner: "Owner", code: str, game: str, message: str) -> None:
        self.code = code
        self.game = game
        self._owner = owner
        self._message = message

    def holds(self, attendee: Attendee) -> bool:
        return self._message == self.FENCED

    def act(self, attendee: Attendee, act: Act, reply: Reply) -> None:
        why = Refusal("busy", self._message)
        self._owner.outbox.send_now(refusal("act", reply, why), (attendee,))

    def handle(self, attendee: Attendee, request: Request) -> None:
        if type(request) is not Leave or self.holds(attendee):
            raise Refusal("busy", self._message)
        self.vacate(attendee)

    def vacate(self, attendee: Attendee) -> None:
        owner = self._owner
        if attendee.person.id not in owner.seats:
            owner.outbox.batch.seats[attendee.person.id] = None
        attendee.place(None)
        owner.outbox.hold(event(Left(self.code)), (attendee,))

    def drop(self, attendee: Attendee) -> None:
        attendee.place(None)

    def drained(self, attendee: Attendee) -> None:
        pass

    def eject(self, attendee: Attendee, reason: str) -> None:
        pass
