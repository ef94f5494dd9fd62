"""Long-polling: a POST, however it is cut, against a plain reading of its payload."""

import asyncio
import base64
import json
from itertools import cycle

from fuzz.watch import LOOP, quiet
from playhall.hall.settings import Settings
from playhall.server.access import Access
from playhall.server.endpoint import Endpoint
from playhall.server.link import Session
from playhall.wire.websocket import binary_frame, text_frame

LIMIT = 256
SETTINGS = Settings(message_bytes=LIMIT, message_burst=10**6)
SEEDS = [
    b"\x00\x03" + "4é\x1ebAR7/\x1e2probe\x1e3\x1e6\x1e4".encode(),
    b"\x01\x00" + b"4a\x1e" * 20 + b"1\x1e4late",
    b"\x40\x07" + b"4" * LIMIT + b"\x1eb" + base64.b64encode(bytes(LIMIT)),
    b"\xc0\x00" + b"4" * (2 * LIMIT + 1),
    b"H\nEIO=4&transport=polling\nhttp://here:80\nhere\n10.0.0.1, [::ffff:10.0.0.2]:1, 127.0.0.1",
]
WORDS = [b"\x1e", b"\x1e4", b"\x1eb", b"\x1e1", b"AA==", b"&sid=", b"websocket", b"fe80::1%a", b"["]


class Echo(Session):
    def __init__(self, link, peer):
        self.link, self.heard = link, []

    def message(self, packet):
        self.heard.append(packet.decode())
        self.link.write(text_frame(packet))

    def binary(self, data):
        self.heard.append(data)
        self.link.write(binary_frame(data))


def run(data):
    with quiet():
        LOOP.run_until_complete(_open(data) if data.startswith(b"H\n") else _post(data))


async def _open(data):
    """Any query and forwarding headers get a session or a denial."""
    query, *values = data[2:].split(b"\n")
    names = b"origin", b"host", b"x-forwarded-for", b"x-forwarded-host"
    endpoint = Endpoint(Echo, SETTINGS, Access())
    with endpoint.running():
        status, _ = await _call(endpoint, "GET", query, headers=zip(names, values, strict=False))
        assert status in (200, 400, 403)
        assert len(endpoint.links) == (status == 200)
    assert not endpoint.access.links


async def _post(data):
    body, chunks, at = data[2:], [], 0
    sizes = cycle([size or len(data) for size in data[:2]])
    while at < len(body):
        chunks.append(body[at : (at := at + next(sizes))])
    heard, answers, statuses = _reference(body)
    endpoint = Endpoint(Echo, SETTINGS, Access())
    with endpoint.running():
        query = b"EIO=4&transport=polling"
        _, opening = await _call(endpoint, "GET", query)
        query += b"&sid=" + json.loads(opening[1:])["sid"].encode()
        (link,) = endpoint.links
        echo = link.session
        status, _ = await _call(endpoint, "POST", query, chunks)
        assert echo.heard == heard, (echo.heard, heard)
        assert status in (statuses or [200]), (status, statuses)
        assert link.closed == bool(statuses)
        polled = []
        while len(polled) < len(answers):
            status, payload = await _call(endpoint, "GET", query)
            assert status == 200
            polled += map(_packet, payload.split(b"\x1e"))
        assert polled == answers, (polled, answers)
        assert link.transport.unsent() == 0 or link.closed


def _packet(part):
    text = part.decode()
    return base64.b64decode(text[1:], validate=True) if text.startswith("b") else text


def _reference(body):
    """The messages, what is sent back, and the statuses that may end the session, if it ends."""
    heard, answers = [], []
    for part in body.split(b"\x1e"):
        try:
            packet = _packet(part)
        except ValueError:
            return heard, answers, [400, 413] if len(part) > 2 * LIMIT else [400]
        binary = isinstance(packet, bytes)
        if len(packet if binary else part) > LIMIT:
            return heard, answers, [413]
        if packet == "1":
            return heard, [], [200]
        if binary or packet.startswith("4"):
            heard.append(packet)
            answers.append(packet)
        elif packet.startswith("2"):
            answers.append("3" + packet[1:])
        elif not packet.startswith(("3", "6")):
            return heard, answers, [400]
    return heard, answers, []


async def _call(endpoint, method, query, chunks=(), headers=()):
    events = [{"type": "http.request", "body": chunk, "more_body": True} for chunk in chunks]
    events.append({"type": "http.request"})
    sent = []

    async def receive():
        return events.pop(0) if events else await asyncio.Future()

    async def send(event):
        sent.append(event)

    scope = {"type": "http", "method": method, "query_string": query, "headers": list(headers)}
    async with asyncio.timeout(1):
        await endpoint(scope, receive, send)
    start, body = sent
    if start["status"] != 200:
        assert json.loads(body["body"])["message"]
    return start["status"], body["body"]
