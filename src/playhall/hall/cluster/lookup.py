"""Finds rooms in the store's directory, with one query for all who ask at the same time."""

import asyncio
from typing import TYPE_CHECKING

from playhall.hall.cluster.calls import promise, unreachable
from playhall.hall.cluster.directory import By, Directory
from playhall.protocol.errors import Refusal
from playhall.store.directory import Location

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Lookup:
    def __init__(self, hall: "Hall", directory: Directory, by: By) -> None:
        self._directory = directory
        self._by = by
        self._asked: list[tuple[str, asyncio.Future[Location | None]]] = []
        self._wanted = asyncio.Event()
        hall.spawn(self._run())

    async def find(self, key: str) -> Location | None:
        """Raises `busy` while the directory cannot be read."""
        future: asyncio.Future[Location | None] = promise()
        self._asked.append((key, future))
        self._wanted.set()
        return await future

    async def _run(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            asked, self._asked = self._asked, []
            try:
                found = await self._directory.locate(self._by, {key for key, _ in asked})
            except Refusal:
                found = None
            for key, future in asked:
                if future.done():
                    continue
                if found is None:
                    future.set_exception(unreachable())
                else:
                    future.set_result(found.get(key))
