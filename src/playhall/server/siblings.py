"""The workers of one port. A poll that reaches the wrong one is passed on, socket and all."""

import asyncio
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

READ_BYTES = 1 << 18
"""The most that a loop reads from a socket at once."""

_worker_of = re.compile(rb"(?:GET|POST) [^ ]{0,2000}[?&]sid=(\d{1,4})-").match


class Siblings:
    """Made before the workers are forked. Each then sets its own `number`."""

    def __init__(self, count: int) -> None:
        self.number = 0
        self._inboxes = [socket.socketpair(type=socket.SOCK_DGRAM) for _ in range(count)]
        for pair in self._inboxes:
            for end in pair:
                end.setblocking(False)
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 16 * READ_BYTES)
                end.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * READ_BYTES)

    @property
    def prefix(self) -> str:
        """Begins the id of each polling session of this worker."""
        return f"{self.number}-"

    def pass_on(self, transport: asyncio.Transport, data: bytes) -> bool:
        """True if `data` begins another worker's request, which then has the connection."""
        found = _worker_of(data)
        if not found or (worker := int(found[1])) == self.number or worker >= len(self._inboxes):
            return False
        try:
            descriptor = transport.get_extra_info("socket").fileno()
            socket.send_fds(self._inboxes[worker][1], [data], [descriptor])
        except OSError:
            return False
        transport.abort()
        return True

    @contextmanager
    def receiving(self, adopt: Callable[[socket.socket, bytes], None]) -> Iterator[None]:
        """`adopt` is given each connection, and what has been read from it already."""
        loop, inbox = asyncio.get_running_loop(), self._inboxes[self.number][0]

        def receive() -> None:
            try:
                data, descriptors, *_ = socket.recv_fds(inbox, READ_BYTES, 1)
            except BlockingIOError:
                return
            for descriptor in descriptors:
                adopt(socket.socket(fileno=descriptor), data)

        loop.add_reader(inbox, receive)
        try:
            yield
        finally:
            loop.remove_reader(inbox)
