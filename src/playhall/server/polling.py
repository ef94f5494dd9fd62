"""The long-polling transport, and its upgrade to a WebSocket."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Protocol

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive
from websockets.frames import CloseCode

from playhall.server.denial import BAD_REQUEST, Denial
from playhall.server.link import Link, Transport, high_water
from playhall.wire.engineio import (
    CLOSE,
    NOOP,
    SEPARATOR,
    UPGRADE,
    Malformed,
    Packet,
    decode_payload,
    encode_payload,
)
from playhall.wire.websocket import binary_frame, text_frame, unframe

MOST_PACKETS = 16
"""In one response: python-socketio's client drops the link at more."""
LINGER_SECONDS = 5
UPGRADE_SECONDS = 10
OVERTAKE_SECONDS = 0.05


class WebSocket(Transport, Protocol):
    def attach(self, link: "Link | Probe") -> None:
        """Says where messages go from now on."""


class Polling:
    link: Link

    def __init__(self, forget: Callable[[], object]) -> None:
        self.probe: Probe | None = None
        self._forget = forget
        self._queue: deque[Packet] = deque()
        self._unsent = 0
        self._poll: asyncio.Future[None] | None = None
        self._posting = self._left = False
        self._ended: Denial | None = None

    def write(self, frames: bytes) -> None:
        if self._ended is None:
            self._queue.extend(unframe(frames))
            self._unsent += len(frames)
            self._weigh()
            self.wake()

    def unsent(self) -> int:
        return self._unsent

    def close(self, code: int, reason: str) -> None:
        # No close packet is sent: python-socketio's client would not reconnect after one.
        if self._ended is None:
            status = 413 if code == CloseCode.MESSAGE_TOO_BIG else 400
            self._ended = Denial(status, BAD_REQUEST, reason or "The session has ended.")
            if self.probe:
                self.probe.lost()
            if self._queue:
                asyncio.get_running_loop().call_later(LINGER_SECONDS, self._forget)
            else:
                self._forget()
            self.wake()

    def abort(self) -> None:
        self._queue.clear()
        self.close(CloseCode.ABNORMAL_CLOSURE, "")

    def wake(self) -> None:
        if self._poll and not self._poll.done():
            self._poll.set_result(None)

    async def get(self, receive: Receive) -> bytes:
        if self.probe and self.probe.answered:
            # The upgrade packet may have been sent before this poll, by its own connection.
            await asyncio.sleep(OVERTAKE_SECONDS)
            if self._ended:
                raise self._ended
        if self._poll:
            self._last_word(CLOSE)
            self.link.close(CloseCode.PROTOCOL_ERROR, "Only one poll may be open at a time.")
            raise Denial(400, BAD_REQUEST, "Only one poll may be open at a time.")
        if not (self._queue or self._ended or (self.probe and self.probe.answered)):
            await self._wait(receive)
        if not self._queue:
            if self._ended and self.link.transport is self:
                raise self._ended
            return NOOP
        packets = [self._queue.popleft() for _ in range(min(MOST_PACKETS, len(self._queue)))]
        if self._queue:
            self._unsent -= sum(len(packet.data) + 2 for packet in packets)
        else:
            self._unsent = 0
        if self._ended is None:
            self._weigh()
        elif not self._queue:
            self._forget()
        return encode_payload(packets)

    async def post(self, request: Request) -> None:
        if self._posting:
            self.link.close(CloseCode.PROTOCOL_ERROR, "Only one POST may be open at a time.")
            raise Denial(400, BAD_REQUEST, "Only one POST may be open at a time.")
        self._posting = True
        settings = self.link.settings
        try:
            async with asyncio.timeout(settings.ping_interval + settings.ping_timeout):
                await self._read(request, settings.message_bytes)
        except Malformed as error:
            self.link.fail(error)
        except (ClientDisconnect, TimeoutError):
            self.link.abort()
        finally:
            self._posting = False
        if self._ended and not self._left:
            raise self._ended

    def upgrade(self, socket: WebSocket) -> None:
        """Moves the link and all that waits to `socket`, in one step."""
        waiting = [
            binary_frame(data) if binary else text_frame(data) for data, binary in self._queue
        ]
        self.probe = None
        self.abort()
        self.link.transport = socket
        socket.attach(self.link)
        self.link.congest(False)
        socket.write(b"".join(waiting))

    async def _read(self, request: Request, limit: int) -> None:
        """The limit is on each packet: python-socketio's client joins however many it has."""
        rest = b""
        async for chunk in request.stream():
            whole, separator, rest = (rest + chunk).rpartition(SEPARATOR)
            if separator:
                self._take(whole, limit)
            if len(rest) > 2 * limit:  # Too large even as base64.
                self.link.oversized()
            if self._ended or self.link.closed:
                return
        self._take(rest, limit)

    def _take(self, payload: bytes, limit: int) -> None:
        for data, binary in decode_payload(payload):
            if self._ended or self.link.closed:
                return
            if len(data) > limit:
                self.link.oversized()
            elif binary:
                self.link.receive_binary(data)
            else:
                if data == CLOSE:
                    self._left = True
                    self._last_word(NOOP)
                self.link.receive(data)

    async def _wait(self, receive: Receive) -> None:
        self._poll = asyncio.get_running_loop().create_future()
        watch = asyncio.create_task(self._watch(receive))
        try:
            await self._poll
        finally:
            self._poll = None
            watch.cancel()

    async def _watch(self, receive: Receive) -> None:
        """A client that drops its poll has gone."""
        while (await receive())["type"] != "http.disconnect":
            pass
        if self._ended is None:
            self.link.abort()

    def _last_word(self, packet: bytes) -> None:
        self._queue = deque([Packet(packet)] if self._poll else [])

    def _weigh(self) -> None:
        behind = len(self._queue) > MOST_PACKETS or self._unsent > high_water(self.link.settings)
        self.link.congest(behind)


class Probe:
    """A WebSocket on trial. If it fails, polling goes on as if nothing had happened."""

    def __init__(self, polling: Polling, socket: WebSocket) -> None:
        self._polling = polling
        self._socket = socket
        self._timer = asyncio.get_running_loop().call_later(UPGRADE_SECONDS, self.lost)
        self.answered = False

    def receive(self, packet: bytes) -> None:
        if self._polling.probe is not self:
            return
        if packet == b"2probe" and not self.answered:
            self.answered = True
            self._socket.write(text_frame(b"3probe"))
            self._polling.wake()
        elif packet == UPGRADE and self.answered:
            self._timer.cancel()
            self._polling.upgrade(self._socket)
        else:
            self.lost()

    def receive_binary(self, data: bytes) -> None:
        self.lost()

    def charge(self) -> bool:
        return self._polling.link.charge()

    def congest(self, congested: bool) -> None:
        self.lost()

    def oversized(self) -> None:
        self.lost()

    def lost(self) -> None:
        self._timer.cancel()
        if self._polling.probe is self:
            self._polling.probe = None
        self._socket.close(CloseCode.POLICY_VIOLATION, "The upgrade was not completed.")
