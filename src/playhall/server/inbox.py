"""Small reads wait here until the loop has read every socket that is ready.

Going back and forth between the kernel and the hall for each move empties the processor's caches.
"""

import asyncio
import logging
from collections import deque

from playhall.wire.websocket import FrameReader

log = logging.getLogger(__name__)

SMALL = 1024
"""A larger read is handled at once, so that what waits stays small."""


class Inbox:
    def __init__(self) -> None:
        self._reads: deque[tuple[FrameReader, bytes]] = deque()
        self._call_soon = asyncio.get_running_loop().call_soon

    def add(self, reader: FrameReader, data: bytes) -> None:
        if not self._reads:
            self._call_soon(self.drain)
        self._reads.append((reader, data))
        if len(data) > SMALL:
            self.drain()

    def drain(self) -> None:
        """Call it before a socket's end is handled, which must not overtake its last read."""
        reads = self._reads
        while reads:
            reader, data = reads.popleft()
            try:
                reader.feed(data)
            except Exception:
                log.exception("A read could not be handled.")
                reader.end(b"")
