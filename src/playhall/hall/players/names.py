"""Players' names on this node: keeps guests from passing for registered players."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from zlib import crc32

from playhall.hall.connection import Connection
from playhall.hall.players.usernames import name_key
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person
from playhall.protocol.requests import Rename
from playhall.store import players

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

POLL_SECONDS = 2
MARK = " (guest)"

_BITS = 1 << 23
_OVERLAP = 30
"""Seconds by which a registration may become visible later than the time that it carries."""


class Names:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self.on_renamed: list[Callable[[Connection], None]] = []
        """The connection's `person` has changed."""
        # A bit for each username's hash, so that nearly every guest gets in without a query.
        self._bits = bytearray(_BITS // 8)
        self._recent: set[str] = set()
        self._latest, keys = hall.store.read(players.usernames, 0.0)
        for key in keys:
            self.add(key)
        hall.every(POLL_SECONDS, self._catch_up)

    def add(self, key: str) -> None:
        byte, bit = divmod(crc32(key.encode()) % _BITS, 8)
        self._bits[byte] |= 1 << bit

    def may_be_taken(self, name: str) -> bool:
        byte, bit = divmod(crc32(name_key(name).encode()) % _BITS, 8)
        return bool(self._bits[byte] >> bit & 1)

    async def for_guest(self, name: str) -> str:
        """The name, marked as a guest's if it looks like a registered one."""
        if (
            self.may_be_taken(name)
            and not name.endswith(MARK)
            and await self._hall.clerk.query(players.by_username, name_key(name)) is not None
        ):
            return name[: max(self._hall.settings.name_length - len(MARK), 1)] + MARK
        return name

    def announce(self, person: Person) -> Person:
        """Gives a new name, which is stored already, to the player's connection and room."""
        if connection := self._hall.gateway.connections.get(person.id):
            connection.person = person
            for listener in self.on_renamed:
                listener(connection)
            if connection.venue is not None:
                with suppress(Refusal):  # A room that is out of reach is told on the way back in.
                    connection.venue.handle(connection, Rename(person.name))
        return person

    async def _catch_up(self) -> None:
        """Learns of usernames from every node, and marks the guests here who have them."""
        hall = self._hall
        self._latest, keys = await hall.clerk.query(players.usernames, self._latest - _OVERLAP)
        new, self._recent = set(keys) - self._recent, set(keys)
        for key in new:
            self.add(key)
        for n, connection in enumerate(list(hall.gateway.connections.values()) if new else ()):
            person = connection.person
            if not person.registered and name_key(person.name) in new:
                name = await self.for_guest(person.name)
                if name != person.name and await hall.clerk.change(players.rename, person.id, name):
                    self.announce(Person(person.id, name))
            elif n % 500 == 499:
                await asyncio.sleep(0)
