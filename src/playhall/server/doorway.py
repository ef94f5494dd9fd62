"""Where a new socket waits for its first bytes, which tell a WebSocket from plain HTTP."""

import asyncio
from typing import Any, cast

from playhall.server import http
from playhall.server.access import Peer
from playhall.server.denial import BAD_REQUEST, FORBIDDEN, Denial
from playhall.server.endpoint import Endpoint
from playhall.server.fast_socket import FastSocket
from playhall.server.trays import Trays
from playhall.server.turnstile import Turnstile
from playhall.wire import handshake


class Doorway(asyncio.Protocol):
    """uvicorn's `http=` class, and with `upgrading` its `ws=` class.

    An upgrade that is not all of a socket's first read goes through HTTP, and comes back here.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        trays: Trays,
        turnstile: Turnstile,
        path: str,
        upgrading: bool,
        read: bytes = b"",
        **uvicorn: Any,
    ) -> None:
        self._read = read
        """What a sibling has read from the socket already."""
        self._endpoint = endpoint
        self._trays = trays
        self._turnstile = turnstile
        self._path = path
        self._upgrading = upgrading
        self._uvicorn = uvicorn
        # uvicorn calls `shutdown` on what is in this set, and waits until it is empty.
        self._connections: set[object] = uvicorn["server_state"].connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._timer = asyncio.get_running_loop().call_later(http.HEAD_SECONDS, self.shutdown)
        self._connections.add(self)
        if not self._turnstile.enter(transport):
            limit = f"At most {self._turnstile.most} sockets from one address."
            self._deny(Denial(429, FORBIDDEN, limit))
        elif self._read:
            self.data_received(self._read)

    def connection_lost(self, exc: Exception | None) -> None:
        self._leave()
        self._turnstile.leave(self._transport)

    def shutdown(self) -> None:
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        if self._transport.is_closing():
            return
        self._leave()
        siblings = self._endpoint.siblings
        if siblings and siblings.pass_on(self._transport, data):
            return
        upgrade = handshake.read(data) if len(data) <= http.HEAD_BYTES else None
        if upgrade or self._upgrading:
            try:
                self._upgrade(upgrade)
            except Denial as denied:
                self._deny(denied)
        else:
            protocol = http.BoundedHttp(**self._uvicorn)
            protocol.siblings, protocol.turnstile = siblings, self._turnstile
            self._transport.set_protocol(protocol)
            protocol.connection_made(self._transport)
            protocol.data_received(data)

    def _upgrade(self, upgrade: handshake.Upgrade | None) -> None:
        peer = self._transport.get_extra_info("peername")
        if upgrade is None or not peer:
            raise Denial(400, BAD_REQUEST, "That is not a valid WebSocket request.")
        if upgrade.path.rstrip("/") != self._path:
            raise Denial(404, BAD_REQUEST, f"WebSockets are served at {self._path}/.")
        port = self._transport.get_extra_info("sockname")[1]
        self._endpoint.access.check_name(peer[0], upgrade.headers, port)
        admitted = self._endpoint.admit("websocket", upgrade.query, peer[0], upgrade.headers)
        socket = FastSocket(
            self._transport,
            self._endpoint.settings,
            self._trays,
            self._turnstile,
            self._connections,
        )
        if isinstance(admitted, Peer):
            socket.write(handshake.accept(upgrade) + self._endpoint.open(socket, admitted))
        else:
            socket.write(handshake.accept(upgrade))
            self._endpoint.probe(socket, admitted)

    def _deny(self, denied: Denial) -> None:
        self._transport.write(handshake.reject(denied.status, denied.body))
        self._transport.close()

    def _leave(self) -> None:
        self._timer.cancel()
        self._connections.discard(self)
