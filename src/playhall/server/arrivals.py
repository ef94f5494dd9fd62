"""Sockets that the event loop has not accepted itself."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

AT_ONCE = 32


class Arrivals:
    def __init__(self, listener: socket.socket, protocol: Callable[..., asyncio.Protocol]) -> None:
        self._listener = listener
        self._protocol = protocol
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()

    def accept_waiting(self) -> None:
        """uvloop accepts one socket a turn, which on a busy server is some hundred a second."""
        with suppress(OSError):
            for _ in range(AT_ONCE):
                self.adopt(self._listener.accept()[0])

    def adopt(self, connection: socket.socket, read: bytes = b"") -> None:
        """`read` is what has been taken from the connection already."""
        task = self._loop.create_task(self._connect(connection, read))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _connect(self, connection: socket.socket, read: bytes) -> None:
        protocol = partial(self._protocol, read)
        transport, _ = await self._loop.connect_accepted_socket(protocol, connection)
        # A server that stops tells its connections once, and would wait for this one in vain.
        if self._listener.fileno() < 0:
            transport.abort()
