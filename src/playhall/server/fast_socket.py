"""The WebSocket transport on a bare socket: the fast path.

It exists because an ASGI WebSocket costs a task, a queue and a dict for each message.
"""

import asyncio
from contextlib import suppress

from websockets.frames import CloseCode

from playhall.hall.settings import Settings
from playhall.server.link import Link, high_water
from playhall.server.polling import Probe
from playhall.server.trays import Trays
from playhall.server.turnstile import Turnstile
from playhall.wire.websocket import FrameReader, close_frame

CLOSE_SECONDS = 2


class FastSocket(FrameReader, asyncio.Protocol):
    __slots__ = ("_connections", "_timer", "_transport", "_trays", "_turnstile", "_write")

    receiver: Link | Probe

    def __init__(
        self,
        transport: asyncio.Transport,
        settings: Settings,
        trays: Trays,
        turnstile: Turnstile,
        connections: set[object],
    ) -> None:
        super().__init__(settings.message_bytes)
        self._transport = transport
        self._trays = trays
        self._turnstile = turnstile
        self._timer: asyncio.TimerHandle | None = None
        self._write = transport.write
        transport.set_protocol(self)
        transport.set_write_buffer_limits(high_water(settings))
        self._connections = connections
        connections.add(self)

    def attach(self, link: Link | Probe) -> None:
        self.receiver = link

    def write(self, frames: bytes) -> None:
        if not self.ended:
            self._trays.write(self._write, frames)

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

    def data_received(self, data: bytes) -> None:
        self._trays.read(self, data)

    def eof_received(self) -> None:
        self._trays.handle_reads()
        self.end(b"")

    def connection_lost(self, exc: Exception | None) -> None:
        self._trays.handle_reads()
        self._stop()
        self._connections.discard(self)
        self._turnstile.leave(self._transport)
        if self._timer:
            self._timer.cancel()
        # One that was turned away after its handshake never had a receiver.
        if hasattr(self, "receiver"):
            self.receiver.lost()
            del self.receiver

    def _stop(self) -> None:
        super().end(b"")
        self._trays.send_writes()

    def _hang_up(self, farewell: bytes) -> None:
        # Closing with input unread would reset the connection, and the reason might be lost.
        self._stop()
        if not self._transport.is_closing():
            self._transport.write(farewell)
            with suppress(OSError):
                self._transport.write_eof()
        self._timer = asyncio.get_running_loop().call_later(CLOSE_SECONDS, self._transport.abort)
