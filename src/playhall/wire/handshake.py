"""The opening handshake of a WebSocket, with no extension and no subprotocol (RFC 6455, 4.2).

It is read here because uvicorn and websockets together take three times as long over it.
"""

import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import NamedTuple

from websockets.utils import accept_key

_HEAD = re.compile(
    rb"GET ([!-~]++) HTTP/1\.1\r\n((?:[\w!#$%&'*+.^`|~-]++:[\t -~\x80-\xff]*+\r\n)++)\r\n"
).fullmatch
_KEY = re.compile(r"[A-Za-z0-9+/]{22}==").fullmatch
_ACCEPT = (
    b"HTTP/1.1 101 Switching Protocols\r\n"
    b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %b\r\n\r\n"
)
_REJECT = (
    b"HTTP/1.1 %d %b\r\nConnection: close\r\nSec-WebSocket-Version: 13\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%b"
)


class Upgrade(NamedTuple):
    path: str
    query: str
    headers: dict[str, str]


def read(head: bytes) -> Upgrade | None:
    """None unless `head` is exactly one valid request for a WebSocket."""
    found = _HEAD(head)
    if found is None:
        return None
    lines = [line.split(":", 1) for line in found[2].decode("latin-1").split("\r\n")[:-1]]
    headers = fold_headers((name, value.strip(" \t")) for name, value in lines)
    if (
        headers.get("upgrade", "").lower() != "websocket"
        or "upgrade" not in map(str.strip, headers.get("connection", "").lower().split(","))
        or headers.get("sec-websocket-version") != "13"
        or not _KEY(headers.get("sec-websocket-key", ""))
        # A body would be read as frames.
        or "transfer-encoding" in headers
        or headers.get("content-length", "0") != "0"
    ):
        return None
    path, _, query = found[1].decode().partition("?")
    return Upgrade(path, query, headers)


def accept(upgrade: Upgrade) -> bytes:
    return _ACCEPT % accept_key(upgrade.headers["sec-websocket-key"]).encode()


def reject(status: int, json: bytes) -> bytes:
    return _REJECT % (status, HTTPStatus(status).phrase.encode(), len(json), json)


def fold_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """One value for each name, and names in lower case."""
    headers: dict[str, str] = {}
    for name, value in pairs:
        key = name.lower()
        if key in headers:
            value = headers[key] + ("; " if key == "cookie" else ", ") + value
        headers[key] = value
    return headers
