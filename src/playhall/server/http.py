"""uvicorn's HTTP protocol, with bounds on what it would buffer or wait for without end."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from playhall.server.siblings import Siblings
from playhall.server.turnstile import Turnstile

HEAD_BYTES = 65536
HEAD_SECONDS = 60
MOST_PIPELINED = 16


class _Reply:
    """One response's transport, which sends the head together with the start of the body.

    python-socketio's client stops reconnecting for good if a refusal's body comes after its head.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._write = transport.write
        self.close, self.is_closing = transport.close, transport.is_closing
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None and not data.startswith(b"HTTP/1.1 100 "):
            self._head = data
        elif self._head:
            self._write(self._head + data)
            self._head = b""
        else:
            self._write(data)


class BoundedHttp(HttpToolsProtocol):
    turnstile: Turnstile
    siblings: Siblings | None = None
    _unparsed = 0
    """Bytes since the parser last finished something. Trailers count as a head does."""
    _timer: asyncio.TimerHandle | None = None
    _serving: RequestResponseCycle | None = None

    def connection_lost(self, exc: Exception | None) -> None:
        self._progress()
        self.turnstile.leave(self.transport)
        # uvicorn tells only the last of several pipelined requests, and not the one in hand.
        if self._serving and not self._serving.response_complete:
            self._serving.disconnected = True
            self._serving.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        between = not self._unparsed and (self.cycle is None or self.cycle.response_complete)
        if self.siblings and between and self.siblings.pass_on(self.transport, bytes(data)):
            return
        self._unparsed += len(data)
        super().data_received(data)
        if self._unparsed > HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"A request's head has at most {HEAD_BYTES} bytes.")
        elif self._timer is None and (self._unparsed or self._answered_early()):
            self._timer = self.loop.call_later(HEAD_SECONDS, self.transport.abort)

    def on_headers_complete(self) -> None:
        self._progress()
        if len(self.pipeline) >= MOST_PIPELINED:
            raise OverflowError  # uvicorn answers 400, and closes the connection.
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._progress()
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._progress()
        super().on_message_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._serving = cycle
        if cycle.scope["method"] != "HEAD":
            cycle.transport = cast(asyncio.Transport, _Reply(self.transport))
        super()._start_asgi_task(cycle, app)

    def _answered_early(self) -> bool:
        """A body that comes after its response ends uvicorn's keep-alive timer for good."""
        answered = self.cycle is not None and self.cycle.response_complete
        return answered and self.transport.get_protocol() is self

    def _progress(self) -> None:
        self._unparsed = 0
        if self._timer:
            self._timer.cancel()
            self._timer = None
