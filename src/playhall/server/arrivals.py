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
        self._tasks: set[asyncio.Task[object]] = set()

    def accept_waiting(self) -> None:
        """uvloop accepts one socket a turn, which on a busy server is some hundred a second."""
        with suppress(OSError):
            for _ in range(AT_ONCE):
                self.adopt(self._listener.accept()[0])

    def adopt(self, connection: socket.socket, read: bytes = b"") -> None:
        """`read` is what has been taken from the connection already."""
        connecting = self._loop.connect_accepted_socket(partial(self._protocol, read), connection)
        task = self._loop.create_task(connecting)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
