"""The WebSocket transport on plain ASGI, for a hall that is mounted in another app."""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.types import Message, Receive, Send

from playhall.hall.settings import Settings
from playhall.server.link import Link, high_water
from playhall.server.polling import Probe
from playhall.wire.websocket import fit_reason, unframe

CLOSE_SECONDS = 2


class AsgiSocket:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._link: Link | Probe | None = None
        self._queue: deque[bytes] = deque()
        self._unsent = 0
        self._work = asyncio.Event()
        self._farewell: Message | None = None
        self._deadline: asyncio.Timeout | None = None

    def attach(self, link: Link | Probe) -> None:
        self._link = link

    def write(self, frames: bytes) -> None:
        if self._farewell is None:
            self._queue.append(frames)
            self._unsent += len(frames)
            self._work.set()
            if self._link and self._unsent > high_water(self._settings):
                self._link.congest(True)

    def unsent(self) -> int:
        return self._unsent

    def close(self, code: int, reason: str) -> None:
        if self._farewell is None:
            self._farewell = {"type": "websocket.close", "code": code, "reason": fit_reason(reason)}
            self._work.set()
            self._end_in(CLOSE_SECONDS)

    def abort(self) -> None:
        if self._farewell is None:
            self._farewell = {"type": "websocket.close"}
            self._queue.clear()
            self._end_in(0)

    async def run(self, receive: Receive, send: Send) -> None:
        reading = asyncio.create_task(self._read(receive))
        try:
            # ASGI servers raise OSError or RuntimeError for a send after the client has gone.
            with suppress(TimeoutError, OSError, RuntimeError):
                async with asyncio.timeout(None) as self._deadline:
                    await send({"type": "websocket.accept"})
                    await self._write(send)
        finally:
            self._deadline = None
            self.abort()
            reading.cancel()
            if self._link:
                self._link.lost()
                self._link = None

    async def _read(self, receive: Receive) -> None:
        while (message := await receive())["type"] == "websocket.receive":
            if self._link is None or self._farewell:
                continue
            text = message.get("text")
            data = message["bytes"] if text is None else text.encode()
            if len(data) > self._settings.message_bytes:
                self._link.oversized()
            elif text is None:
                self._link.receive_binary(data)
            else:
                self._link.receive(data)
        self.abort()

    async def _write(self, send: Send) -> None:
        while self._queue or self._farewell is None:
            if not self._queue:
                if isinstance(self._link, Link):
                    self._link.congest(False)
                self._work.clear()
                await self._work.wait()
                continue
            frames = self._queue.popleft()
            self._unsent -= len(frames)
            for data, binary in unframe(frames):
                content = {"bytes": data} if binary else {"text": data.decode()}
                await send({"type": "websocket.send", **content})
        await send(self._farewell)

    def _end_in(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.reschedule(asyncio.get_running_loop().time() + seconds)
