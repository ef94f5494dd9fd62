"""Gathers a matched table from several nodes, and seats all of it or nobody."""

import asyncio
from typing import TYPE_CHECKING

from playhall.hall.cluster.post import Note, Peer, Post
from playhall.hall.cluster.stand_in import StandIn, make_way
from playhall.hall.connection import Connection
from playhall.hall.matchmaking import orders
from playhall.hall.matchmaking.ushers import fill
from playhall.protocol.errors import Refusal

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Absent(Note):
    """One of the table's players will not come."""

    code: str
    pairing: orders.Pairing


class _Gathering:
    def __init__(self, pairing: orders.Pairing) -> None:
        self.pairing = pairing
        self.present: dict[str, StandIn | Connection] = {}
        self.over = asyncio.Event()


class Tables:
    def __init__(self, hall: "Hall", post: Post) -> None:
        self._hall = hall
        self._gatherings: dict[str, _Gathering] = {}
        """By the room's code. One that is over is kept for a while, for latecomers."""
        post.on(Absent, self._absent)

    def arrive(
        self, code: str, pairing: orders.Pairing, attendee: StandIn | Connection
    ) -> asyncio.Event:
        """The event is set once the table has sat down, or been given up."""
        gathering = self._gathering(code, pairing)
        gathering.present[attendee.person.id] = attendee
        if gathering.over.is_set():
            self._disband(gathering)
        elif len(gathering.present) == len(pairing.players):
            try:
                self._seat(code, gathering)
            except Refusal:
                self._disband(gathering)
        return gathering.over

    def _gathering(self, code: str, pairing: orders.Pairing) -> _Gathering:
        if code not in self._gatherings:
            self._gatherings[code] = _Gathering(pairing)
            asyncio.get_running_loop().call_later(
                self._hall.store.lease_seconds, lambda: self._disband(self._gatherings.pop(code))
            )
        return self._gatherings[code]

    def _absent(self, peer: Peer, note: Absent) -> None:
        self._disband(self._gathering(note.code, note.pairing))

    def _seat(self, code: str, gathering: _Gathering) -> None:
        hall, pairing = self._hall, gathering.pairing
        attendees = [gathering.present[player] for player in pairing.players]
        for attendee in attendees:
            if not hall.open or not (
                attendee.visitors is not None
                if isinstance(attendee, StandIn)
                else hall.desks.ushers.is_due(attendee, pairing)
            ):
                raise _incomplete()
            make_way(hall.owner, attendee, None)
        rules = hall.rules(pairing.game)
        room = hall.owner.open(rules, rules.new_options(), False, pairing.ranked, code)
        gathering.over.set()
        gathering.present = {}
        fill(room, pairing, attendees)
        for attendee in attendees:
            if isinstance(attendee, StandIn):
                attendee.admit()

    def _disband(self, gathering: _Gathering) -> None:
        for attendee in gathering.present.values():
            if isinstance(attendee, StandIn):
                attendee.admit(_incomplete())
        gathering.present = {}
        if not gathering.over.is_set() and self._hall.open:
            gathering.over.set()
            self._hall.desks.ushers.queues.submit(orders.Unseated(gathering.pairing))


def _incomplete() -> Refusal:
    return Refusal("wrong_phase", "Someone has left the queue.")
