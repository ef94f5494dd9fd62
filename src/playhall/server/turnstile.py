"""Counts each address's sockets, whatever they carry, so that none can use up the descriptors."""

import asyncio
from collections import Counter

from playhall.server.access import Access

SOCKETS_PER_LINK = 8
"""A browser keeps up to six for its pages and polls, and one for a WebSocket."""


class Turnstile:
    def __init__(self, access: Access, links: int) -> None:
        self.most = links * SOCKETS_PER_LINK
        self._access = access
        self._addresses: dict[asyncio.BaseTransport, str] = {}
        self._counts: Counter[str] = Counter()

    def enter(self, transport: asyncio.BaseTransport) -> bool:
        """False past the limit. A socket that changes its protocol is counted once."""
        peer = transport.get_extra_info("peername")
        address = self._access.stranger(peer[0]) if peer else None
        if address is not None and transport not in self._addresses:
            if self._counts[address] >= self.most:
                return False
            self._addresses[transport] = address
            self._counts[address] += 1
        return True

    def leave(self, transport: asyncio.BaseTransport) -> None:
        if address := self._addresses.pop(transport, None):
            self._counts[address] -= 1
            if not self._counts[address]:
                del self._counts[address]
