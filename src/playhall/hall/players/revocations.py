"""Ends a connection whose token is gone, even if it came in meanwhile or is on another node."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from playhall.hall.connection import Connection
from playhall.store import StoreError

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

RETRY_SECONDS = 2
LOGIN_SECONDS = 120
"""Longer than a client waits between the reading of its token and its welcome."""


class Revocations:
    def __init__(self, hall: "Hall", holder: Callable[[str], Awaitable[str | None]]) -> None:
        self._hall = hall
        self._holder = holder
        self.publish: Callable[[str, bool], None] = lambda player, deleted: None
        """Has the other nodes `hear`."""
        self.on_deleted: list[Callable[[str], None]] = []
        self._lately: Counter[str] = Counter()
        self._due: set[str] = set()
        hall.gateway.on_arrived.append(self._arrived)
        hall.every(RETRY_SECONDS, self._review)

    @contextmanager
    def of(self, player: str, deleted: bool = False) -> Iterator[None]:
        """Surrounds the write that takes a player's tokens. One that fails may have been stored."""
        try:
            yield
        finally:
            self.publish(player, deleted)
            self.hear(player, deleted)

    def hear(self, player: str, deleted: bool) -> None:
        for listener in self.on_deleted if deleted else ():
            listener(player)
        self._hall.spawn(self._watch(player))
        self.doubt([player])

    def doubt(self, players: Iterable[str]) -> None:
        """Reads the tokens of these players' connections again."""
        self._due.update(players)
        self._hall.spawn(self._review())

    async def _watch(self, player: str) -> None:
        self._lately[player] += 1
        await asyncio.sleep(LOGIN_SECONDS)
        self._lately[player] -= 1
        if not self._lately[player]:
            del self._lately[player]

    def _arrived(self, connection: Connection) -> None:
        if connection.person.id in self._lately:
            self.doubt([connection.person.id])

    async def _review(self) -> None:
        while self._due:
            player = self._due.pop()
            connection = self._hall.gateway.connections.get(player)
            try:
                if connection is not None and await self._holder(connection.token) is None:
                    connection.dismiss("logout", "You have been logged out from somewhere else.")
            except StoreError:
                self._due.add(player)
                return
