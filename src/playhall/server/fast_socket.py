"""The WebSocket transport on a bare socket, which uvicorn hands over through its `ws=` option.

It exists because an ASGI WebSocket costs a task, a queue and a dict for each message.
"""

import asyncio
from contextlib import suppress
from typing import Any, cast

from uvicorn.server import ServerState
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from playhall.server.access import fold_headers
from playhall.server.denial import BAD_REQUEST, Denial
from playhall.server.endpoint import Endpoint
from playhall.server.link import Link, high_water
from playhall.server.polling import Probe
from playhall.wire.websocket import FrameReader, close_frame

CLOSE_SECONDS = 2


def _discard(frames: bytes) -> None:
    pass


class Handshake(asyncio.Protocol):
    """Answers the upgrade request, which uvicorn replays in one piece, and then steps aside."""

    def __init__(self, endpoint: Endpoint, path: str, server_state: ServerState, **_: Any) -> None:
        self._endpoint = endpoint
        self._path = path.rstrip("/")
        self._connections = server_state.connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        protocol = ServerProtocol()
        protocol.receive_data(data)
        request = next(iter(protocol.events_received()), None)
        if not isinstance(request, Request):
            self._refuse(protocol.reject(400, "That is not a valid WebSocket request.\n"))
            return
        response = protocol.accept(request)
        if response.status_code != 101:
            self._refuse(response)
            return
        path, _, query = request.path.partition("?")
        peer = self._transport.get_extra_info("peername")
        headers = fold_headers(request.headers.raw_items())
        try:
            if path.rstrip("/") != self._path or not peer:
                raise Denial(404, BAD_REQUEST, f"WebSockets are served at {self._path}/.")
            admitted = self._endpoint.admit("websocket", query, peer[0], headers)
        except Denial as denied:
            self._refuse(protocol.reject(denied.status, denied.body.decode()))
            return
        self._transport.write(response.serialize())
        socket = FastSocket(self._transport, self._endpoint, self._connections)
        self._endpoint.connect(socket, admitted)

    def _refuse(self, response: Response) -> None:
        self._transport.write(response.serialize())
        self._transport.close()


class FastSocket(FrameReader, asyncio.Protocol):
    __slots__ = ("_connections", "_timer", "_transport", "write")

    receiver: Link | Probe

    def __init__(
        self, transport: asyncio.Transport, endpoint: Endpoint, connections: set[Any]
    ) -> None:
        super().__init__(endpoint.settings.message_bytes)
        self._transport = transport
        self._timer: asyncio.TimerHandle | None = None
        self.write = transport.write
        transport.set_protocol(self)
        transport.set_write_buffer_limits(high_water(endpoint.settings))
        # uvicorn calls `shutdown` on what is in this set, and waits until it is empty.
        self._connections = connections
        connections.add(self)

    def attach(self, link: Link | Probe) -> None:
        self.receiver = link

    def unsent(self) -> int:
        return 0 if self.ended else self._transport.get_write_buffer_size()

    def close(self, code: int, reason: str) -> None:
        if not self.ended:
            self._hang_up(close_frame(code, reason))

    def abort(self) -> None:
        if not self.ended:
            self._stop()
            self._transport.abort()

    def end(self, farewell: bytes) -> None:
        if not self.ended:
            self._hang_up(farewell)
            self.receiver.lost()

    def shutdown(self) -> None:
        self.close(CloseCode.SERVICE_RESTART, "The server is restarting.")

    def pause_writing(self) -> None:
        if not self.ended:
            self.receiver.congest(True)

    def resume_writing(self) -> None:
        if not self.ended:
            self.receiver.congest(False)

    def eof_received(self) -> None:
        self.end(b"")

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop()
        self._connections.discard(self)
        if self._timer:
            self._timer.cancel()
        # One that was turned away after its handshake never had a receiver.
        if hasattr(self, "receiver"):
            self.receiver.lost()
            del self.receiver

    def _stop(self) -> None:
        super().end(b"")
        self.write = _discard

    def _hang_up(self, farewell: bytes) -> None:
        # Closing with input unread would reset the connection, and the reason might be lost.
        self._stop()
        if not self._transport.is_closing():
            self._transport.write(farewell)
            with suppress(OSError):
                self._transport.write_eof()
        self._timer = asyncio.get_running_loop().call_later(CLOSE_SECONDS, self._transport.abort)
