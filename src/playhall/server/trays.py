"""The fast path's reads and writes wait here for the end of the loop's turn, and are done in a row.

Going back and forth between the kernel and the hall for each move empties the processor's caches.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable

from playhall.wire.websocket import FrameReader

log = logging.getLogger(__name__)

SMALL_READ = 1024
SMALL_WRITE = 16384
MOST_WRITES = 128
"""More than these is handled at once, so that what waits stays small."""


class Trays:
    def __init__(self) -> None:
        self._reads: deque[tuple[FrameReader, bytes]] = deque()
        self._writes: list[tuple[Callable[[bytes], None], bytes]] = []
        self._call_soon = asyncio.get_running_loop().call_soon

    def read(self, reader: FrameReader, data: bytes) -> None:
        if not self._reads:
            self._call_soon(self.handle_reads)
        self._reads.append((reader, data))
        if len(data) > SMALL_READ:
            self.handle_reads()

    def handle_reads(self) -> None:
        """Call it before a socket's end is handled, which must not overtake its last read."""
        reads = self._reads
        while reads:
            reader, data = reads.popleft()
            try:
                reader.feed(data)
            except Exception:
                log.exception("A read could not be handled.")
                reader.end(b"")

    def write(self, write: Callable[[bytes], None], data: bytes) -> None:
        writes = self._writes
        if not writes:
            self._call_soon(self.send_writes)
        writes.append((write, data))
        if len(writes) >= MOST_WRITES or len(data) > SMALL_WRITE:
            self.send_writes()

    def send_writes(self) -> None:
        """Call it before a socket is closed: writing to it afterwards would raise."""
        writes, self._writes = self._writes, []
        for write, data in writes:
            write(data)
