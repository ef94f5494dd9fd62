"""Engine.IO 4: packet types, the opening packet and long-polling payloads."""

import base64
import binascii
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

OPEN, CLOSE, PING, PONG, MESSAGE, UPGRADE, NOOP = (b"%d" % kind for kind in range(7))

SEPARATOR = b"\x1e"


class Malformed(Exception):
    """The client broke the protocol, so that its link cannot go on."""


class Packet(NamedTuple):
    """A text packet starts with its type. A binary one is always a message."""

    data: bytes
    binary: bool = False


def opening(sid: str, upgradable: bool, interval: float, timeout: float, largest: int) -> bytes:
    return OPEN + msgspec.json.encode(
        {
            "sid": sid,
            "upgrades": ["websocket"] if upgradable else [],
            "pingInterval": round(interval * 1000),
            "pingTimeout": round(timeout * 1000),
            "maxPayload": largest,
        }
    )


def encode_payload(packets: Iterable[Packet]) -> bytes:
    return SEPARATOR.join(
        b"b" + base64.b64encode(data) if binary else data for data, binary in packets
    )


def decode_payload(body: bytes) -> Iterable[Packet]:
    """Yields each packet in turn, so that a flood can be cut off without reading the rest."""
    for part in body.split(SEPARATOR):
        try:
            part.decode()
            binary = part.startswith(b"b")
            data = base64.b64decode(part[1:], validate=True) if binary else part
        except (UnicodeDecodeError, binascii.Error):
            raise Malformed("A packet is neither UTF-8 text nor base64.") from None
        yield Packet(data, binary)
