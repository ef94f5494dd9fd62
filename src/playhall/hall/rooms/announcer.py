"""Sends `room` events, at a bounded rate however large and busy the room is."""

from collections.abc import Iterable
from itertools import islice

import msgspec

from playhall.engine.audience import Post
from playhall.hall.venue import Attendee
from playhall.protocol.events import RoomFacts
from playhall.protocol.message import Message

AT_ONCE = 16
"""A room with more people than this tells the rest in turns, this many at a time."""
TURN_SECONDS = 0.1

_encode = msgspec.json.Encoder().encode


def announce(
    facts: RoomFacts, ids: dict[int, int], attendees: Iterable[Attendee], post: Post
) -> None:
    """Encodes the facts once, and adds each seat's own part."""
    shared = _encode(facts)[:-1]
    unseated = []
    for attendee in attendees:
        seat = attendee.seat
        if seat is None:
            unseated.append(attendee)
        else:
            data = b'%b,"you":%d,"last_id":%d}' % (shared, seat, ids.get(seat, 0))
            post(Message(b"room", data), (attendee,))
    if unseated:
        post(Message(b"room", shared + b',"you":null,"last_id":0}'), unseated)


def next_turn(behind: dict[Attendee, None]) -> list[Attendee]:
    """Takes those who have waited longest, and can be written to, out of `behind`."""
    turn = list(islice((a for a in behind if not a.outlet.congested), AT_ONCE))
    for attendee in turn:
        del behind[attendee]
    return turn
