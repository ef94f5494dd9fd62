"""A message on its way to a client: encoded once, however many receive it."""

import msgspec
from msgspec import Struct

from playhall.protocol.acks import Ack
from playhall.protocol.errors import Refusal
from playhall.protocol.events import EVENTS, Refused

Reply = bytes
"""Names the request that an ack answers. It is opaque to the hall, and empty if none is wanted."""

OK = b'{"ok":true}'

_encode = msgspec.json.Encoder().encode
_EVENT_NAMES = {kind: name.encode() for name, kind in EVENTS.items()}


class Message(Struct, array_like=True, gc=False):
    """An event, or an ack if `reply` is set."""

    name: bytes
    data: bytes
    """JSON."""
    reply: Reply = b""
    frame: bytes = b""
    """Kept for the transport: the first socket to send this message builds it for all."""


def event(payload: Struct) -> Message:
    return Message(_EVENT_NAMES[type(payload)], _encode(payload))


def ack(reply: Reply, answer: Ack | None = None) -> Message:
    return Message(b"", OK if answer is None else _encode(answer), reply)


def refusal(request: str, reply: Reply, why: Refusal) -> Message:
    """A failed ack, or a `refused` event for a client that asked for no ack."""
    if reply:
        return Message(
            b"", _encode({"ok": False, "error": why.code, "message": why.message}), reply
        )
    return event(Refused(request, why.code, why.message))
