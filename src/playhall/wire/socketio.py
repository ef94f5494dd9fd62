"""Socket.IO 5 packets, each inside an Engine.IO message:

    4 <type> [<attachments>-] [<namespace>,] [<ack id>] [<JSON>]

A packet with attachments is followed by that many binary messages.
"""

import re
from collections.abc import Sequence

import msgspec
from msgspec import Raw, Struct

from playhall.protocol.errors import Refusal
from playhall.protocol.message import Message
from playhall.wire import bounds
from playhall.wire.engineio import Malformed
from playhall.wire.websocket import binary_frame, text_frame

CONNECT, DISCONNECT, EVENT, ACK, CONNECT_ERROR, BINARY_EVENT, BINARY_ACK = range(7)
MAIN = "/"
MOST_ATTACHMENTS = 10

_HEAD = re.compile(rb"4(?:([0-4])|([56])(\d{1,2})-)(?:(/[^,]{0,200})(?:,|\Z))?(\d{0,16})")
_NAME = re.compile(rb'\[\s*("(?:[^"\\]|\\.)*+"|-?\d{1,16})')
_split = msgspec.json.Decoder(list[Raw]).decode


class Packet(Struct, gc=False):
    kind: int
    namespace: str = MAIN
    reply: bytes = b""
    """The digits of the ack id."""
    data: bytes = b""
    """JSON."""
    attachments: int = 0


def decode(text: bytes) -> Packet:
    """Reads the head of a packet. Its JSON is left for `event_name` and `arguments`."""
    head = _HEAD.match(text)
    if head is None:
        raise Malformed("That is not a Socket.IO packet.")
    plain, binary, count, namespace, reply = head.groups()
    attachments = int(count or 0)
    if attachments > MOST_ATTACHMENTS:
        raise Malformed(f"A packet has at most {MOST_ATTACHMENTS} attachments.")
    name = namespace.decode() if namespace else MAIN
    return Packet(int(plain or binary), name, reply, text[head.end() :], attachments)


def encode(packet: Packet) -> bytes:
    count = b"%d-" % packet.attachments if packet.kind >= BINARY_EVENT else b""
    namespace = b"" if packet.namespace == MAIN else packet.namespace.encode() + b","
    return b"4%d%b%b%b%b" % (packet.kind, count, namespace, packet.reply, packet.data)


def event_name(data: bytes) -> str:
    """Reads no further than the name, so that even unreadable arguments can be refused by name."""
    name = _NAME.match(data)
    try:
        if name is not None:
            return str(msgspec.json.decode(name[1]))
    except msgspec.DecodeError:
        pass
    raise Malformed("An event is a JSON array that starts with its name.")


def arguments(data: bytes, depth: int) -> list[Raw]:
    """The JSON of each argument of an event, or a Refusal."""
    bounds.check(data, depth, envelope=1)
    try:
        return _split(data)[1:]
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal("bad_request", f"The message cannot be read: {error}") from None


def frames(
    kind: int, namespace: str, reply: bytes, values: object, attachments: Sequence[bytes] = ()
) -> bytes:
    """A packet of `values`, followed by the attachments that placeholders in them stand for."""
    if attachments:
        kind = BINARY_EVENT if kind == EVENT else BINARY_ACK
    packet = Packet(kind, namespace, reply, msgspec.json.encode(values), len(attachments))
    return b"".join([text_frame(encode(packet)), *map(binary_frame, attachments)])


def event_frame(name: str, *values: object) -> bytes:
    """An event of the main namespace, to write to any number of sockets."""
    return frames(EVENT, MAIN, b"", (name, *values))


def message_frame(message: Message) -> bytes:
    """Frames a message of the hall, and keeps the frame for its other recipients."""
    if message.reply:
        text = b"43%b[%b]" % (message.reply, message.data)
    else:
        text = b'42["%b",%b]' % (message.name, message.data)
    frame = message.frame = text_frame(text)
    return frame
