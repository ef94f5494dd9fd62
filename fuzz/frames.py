"""The WebSocket fast lane and the handshake, against websockets alone."""

import re
from itertools import cycle

from websockets.exceptions import InvalidHeaderFormat
from websockets.server import ServerProtocol

from playhall.wire import handshake
from tests.wire.test_websocket import PADDING, Reader, frame, reference

REQUEST = (
    b"GET /socket.io/?EIO=4 HTTP/1.1\r\nHost: here\r\nUpgrade: websocket\r\n"
    b"Connection: keep-alive, Upgrade\r\nSec-WebSocket-Version: 13\r\nCookie: a=1\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
)
_BARE = bytes(4)
SEEDS = [
    REQUEST,
    b"\x08\x08\x08\x08" + frame(0x81, b"40") * 2 + frame(0x88, b"\x03\xe8bye", _BARE),
    b"\x01\x09\x00\x03" + frame(1, b"\xc3", _BARE) + frame(0x89, b"hi") + frame(0x80, b"\xa9"),
    b"\x00\x00\x00\x00" + frame(0x82, b"x" * 200, _BARE) + frame(0x81, b"y", _BARE, width=8),
    b"\x06\x02\x00\x00" + frame(0x02, b"") + frame(0x00, b"x", _BARE) * 20 + frame(0x80, b""),
]
WORDS = [
    *(frame(first, b"a", _BARE) for first in (0x00, 0x01, 0x02, 0x80, 0x81, 0x82, 0x89, 0x8A)),
    *(frame(first, b"") for first in (0x00, 0x01, 0x80, 0x81, 0x88)),
    *REQUEST.splitlines(keepends=True),
    b"Content-Length: 1\r\n",
    b"Transfer-Encoding: chunked\r\n",
    b"Origin: http://here\r\n",
]


def run(data):
    if data.startswith(b"GE"):
        check_handshake(data)
    elif len(data) > 4:
        check_stream(data[4:] + PADDING, [size or len(PADDING) for size in data[:4]])


def check_stream(stream, sizes):
    reader, at, sizes = Reader(), 0, cycle(sizes)
    while at < len(stream) and not reader.ended:
        size = next(sizes)
        reader.feed(stream[at : at + size])
        at += size
    reader.feed(frame(0x81, b"late") if reader.ended else b"")
    expected = reference(stream)
    assert reader.seen == expected, (reader.seen, expected)
    assert reader.too_large == (("closed", 1009) in expected) or b"\x88" in stream


def check_handshake(head):
    upgrade = handshake.read(head)
    protocol = ServerProtocol()
    protocol.receive_data(head)
    request = next(iter(protocol.events_received()), None)
    if request is None:
        # We limit the size of the whole head, and websockets the number of its lines.
        assert upgrade is None or head.count(b"\n") > 128, protocol.handshake_exc
        return
    headers = handshake.fold_headers(request.headers.raw_items())
    for unread in {"origin", "sec-websocket-extensions", "sec-websocket-protocol"} & set(headers):
        del request.headers[unread]
    response = protocol.accept(request)
    if response.status_code != 101:
        # We look for a word in `Connection`, and do not mind what else it holds.
        assert upgrade is None or isinstance(protocol.handshake_exc, InvalidHeaderFormat)
    elif upgrade:
        del response.headers["Date"]
        assert handshake.accept(upgrade) == response.serialize()
        assert upgrade == (*request.path.partition("?")[::2], headers)
    else:
        plain = re.fullmatch("[!-~]+", request.path) and "," not in headers["upgrade"]
        followed = head.index(b"\r\n\r\n") + 4 < len(head)
        assert followed or not plain or len(headers["sec-websocket-key"]) > 24
