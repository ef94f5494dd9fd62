"""Lag on purpose, to feel a real network on one's own machine."""

import asyncio
import random
from collections import deque
from collections.abc import Callable
from functools import partial

from msgspec import Struct
from websockets.frames import CloseCode

from playhall.server.link import Link


class Lag(Struct, frozen=True):
    latency: float
    """Seconds added to a round trip."""
    jitter: float = 0
    """Seconds by which a round trip may be longer or shorter."""


class _Line:
    """One direction. As on TCP, nothing overtakes."""

    def __init__(self, lag: Lag) -> None:
        self._lag = lag
        self._waiting: deque[tuple[float, Callable[[], None]]] = deque()

    def add(self, step: Callable[[], None]) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time() + (self._lag.latency + random.uniform(-1, 1) * self._lag.jitter) / 2
        self._waiting.append((due, step))
        if len(self._waiting) == 1:
            loop.call_at(due, self._release)

    def _release(self) -> None:
        loop = asyncio.get_running_loop()
        now = max(loop.time(), self._waiting[0][0])
        while self._waiting and self._waiting[0][0] <= now:
            self._waiting[0][1]()
            self._waiting.popleft()
        if self._waiting:
            loop.call_at(self._waiting[0][0], self._release)


class LaggedLink(Link):
    __slots__ = ("_in", "_out")

    def delay(self, lag: Lag) -> None:
        self._in, self._out = _Line(lag), _Line(lag)

    def receive(self, packet: bytes) -> None:
        self._in.add(partial(super().receive, packet))

    def receive_binary(self, data: bytes) -> None:
        self._in.add(partial(super().receive_binary, data))

    def lost(self) -> None:
        self._in.add(super().lost)

    def write(self, frames: bytes) -> None:
        self._out.add(partial(super().write, frames))

    def close(self, code: int = CloseCode.NORMAL_CLOSURE, reason: str = "") -> None:
        self._out.add(partial(self.transport.close, code, reason))
        super().lost()
