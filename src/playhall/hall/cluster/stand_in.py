"""A connection that another node holds, as a room here sees it."""

from typing import TYPE_CHECKING

from playhall.hall.cluster import notes
from playhall.hall.cluster.post import Note, Peer, Post
from playhall.hall.doors import already_seated
from playhall.hall.outlet import Deaf
from playhall.hall.rooms.live_room import LiveRoom
from playhall.hall.rooms.owner import Owner
from playhall.hall.venue import Attendee, Venue
from playhall.protocol.acks import Entered
from playhall.protocol.errors import Refusal
from playhall.protocol.message import Message, Reply, ack, refusal

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Visitors:
    """One peer's stand-ins, and the mail for them in its next envelope."""

    def __init__(self, post: Post, peer: Peer) -> None:
        self.post = post
        self.peer = peer
        self.by_key: dict[int, StandIn] = {}
        self._envelope: list[Note] | None = None
        self._mail = notes.Mail([], [])
        self._places: dict[int, int] = {}
        self._kept: list[list[Message]] = []
        """So that no id in `_places` is given to another message."""

    def deliver(self, key: int, messages: list[Message]) -> None:
        if self._envelope is not self.peer.notes:
            self._mail, self._places, self._kept = notes.Mail([], []), {}, []
            self.post.send(self.peer, self._mail)
            self._envelope = self.peer.notes
        table, places, due = self._mail.messages, self._places, []
        for message in messages:
            place = places.get(id(message))
            if place is None:
                place = places[id(message)] = len(table)
                table.append(Message(message.name, message.data) if message.frame else message)
            due.append(place)
        self._kept.append(messages)
        self._mail.due.append((key, due))


class StandIn(Attendee, Deaf):
    """It is its own outlet. Once it is cut off it stays in its room, and hears nothing."""

    __slots__ = ("congested", "hall", "key", "visitors")

    def __init__(self, hall: "Hall", visitors: Visitors, note: notes.Attach) -> None:
        super().__init__(self, note.delta, note.person, note.number)
        self.hall = hall
        self.visitors: Visitors | None = visitors
        self.key, self.v, self.data = note.key, note.v, note.data
        self.congested = False

    def place(self, venue: Venue | None) -> None:
        self.venue = venue
        if venue is None and self.visitors is not None:
            self._unlist()
            self.hall.outbox.hold(Message(notes.OUT, b""), (self,))

    def deliver(self, messages: list[Message], /) -> None:
        if self.visitors is not None:
            self.visitors.deliver(self.key, messages)

    def admit(self, why_not: Refusal | None = None) -> None:
        """Answers the Attach."""
        if why_not is not None:
            self._unlist()
            self.refuse(notes.ATTACHED, why_not)
        elif self.venue is not None:
            self.hall.outbox.hold(ack(notes.ATTACHED, Entered(self.venue.code, self.seat)), (self,))

    def refuse(self, reply: Reply, why: Refusal) -> None:
        outbox = self.hall.outbox
        (outbox.send_now if why.code == "busy" else outbox.hold)(refusal("", reply, why), (self,))

    def _unlist(self) -> None:
        if self.visitors is not None:
            self.visitors.by_key.pop(self.key, None)

    def cut_off(self) -> None:
        self._unlist()
        self.visitors, self.congested = None, True

    def drop(self) -> None:
        self.cut_off()
        if self.venue is not None:
            self.venue.drop(self)


def make_way(owner: Owner, attendee: Attendee, room: LiveRoom | None) -> None:
    """Deals with what the same player has here through another connection, before they enter."""
    player = attendee.person.id
    own = owner.seats.get(player)
    if own is not None and own is not attendee.venue:
        if own.keeps(player):
            raise already_seated(own.code)
        own.remove(player)
    if room is not None and room.room.facts.spectators:
        for other in [a for a in room.audience.viewers if a.person.id == player]:
            if other is not attendee:
                room.drop(other)
