"""Sends `room` events, at a bounded rate however large and busy the room is."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from playhall.hall.venue import Attendee
from playhall.protocol.message import Message

if TYPE_CHECKING:
    from playhall.hall.rooms.play import Play

AT_ONCE = 16
"""A room with more people than this tells the rest in turns, this many at a time."""
TURN_SECONDS = 0.1

_encode = msgspec.json.Encoder().encode


def after_change(live: "Play", actor: Attendee | None, everyone: bool) -> None:
    attendees = live.audience.viewers
    if everyone or len(attendees) <= AT_ONCE:
        live.behind.clear()
        tell(live, attendees)
    else:
        few = len(live.room.facts.seats) <= AT_ONCE
        tell_in_turns(live, [a for a in attendees if a is actor or (few and a.seat is not None)])


def tell(live: "Play", attendees: Iterable[Attendee]) -> None:
    """Encodes the facts once, and adds each seat's own part."""
    shared = _encode(live.room.facts)[:-1]
    ids = {} if live.match is None else live.match.frame.ids
    post, unseated = live.post, []
    for attendee in attendees:
        seat = attendee.seat
        if seat is None:
            unseated.append(attendee)
        else:
            data = b'%b,"you":%d,"last_id":%d}' % (shared, seat, ids.get(seat, 0))
            post(Message(b"room", data), (attendee,))
    if unseated:
        post(Message(b"room", shared + b',"you":null,"last_id":0}'), unseated)


def tell_in_turns(live: "Play", first: Sequence[Attendee]) -> None:
    """Tells `first` now, and the others later. Enough for spectators, who are not stored."""
    if not live.behind:
        _await_turn(live)
    live.behind.update(dict.fromkeys(live.audience.viewers))
    _catch_up(live, first)


def _await_turn(live: "Play") -> None:
    live.clock.wake(live.clock.now() + TURN_SECONDS, partial(_take_turn, live))


def _take_turn(live: "Play", _: float) -> None:
    """Those who have waited longest come first, if they can be written to."""
    _catch_up(live, list(islice((a for a in live.behind if not a.outlet.congested), AT_ONCE)))
    if live.behind:
        _await_turn(live)


def _catch_up(live: "Play", attendees: Sequence[Attendee]) -> None:
    for attendee in attendees:
        del live.behind[attendee]
    tell(live, attendees)
