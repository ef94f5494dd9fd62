"""A bus between halls on one event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playhall.bus.bus import Receive


class LocalBus:
    """Give the same one to each hall."""

    def __init__(self) -> None:
        self.problem: str | None = None
        self._listeners: dict[str, Receive] = {}

    @asynccontextmanager
    async def running(self, node: str, receive: Receive) -> AsyncIterator[None]:
        self._listeners[node] = receive
        try:
            yield
        finally:
            del self._listeners[node]

    def send(self, node: str, data: bytes) -> None:
        asyncio.get_running_loop().call_soon(self._deliver, node, data)

    def _deliver(self, node: str, data: bytes) -> None:
        if receive := self._listeners.get(node):
            receive(data)
