"""The store's directory. A node that has lost the store reads it through one that has not."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import msgspec

from playhall.hall.cluster.calls import Call, Calls, Words, unreachable
from playhall.hall.cluster.post import TICKS, Peer, Post
from playhall.protocol.errors import Refusal
from playhall.store import Fenced, StoreError, directory, leases
from playhall.store.directory import Location

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

By = Literal["code", "player"]


class Locate(Call):
    by: By
    keys: list[str]


class Roll(Call):
    """Which nodes have not retired or been buried?"""


class Directory:
    def __init__(self, hall: "Hall", post: Post, calls: Calls) -> None:
        self._hall = hall
        self._post = post
        self._calls = calls
        calls.serve(Locate, self._locate)
        calls.serve(Roll, self._roll)

    async def locate(self, by: By, keys: Iterable[str]) -> dict[str, Location]:
        """Raises `busy` if nobody can read it."""
        if not self._hall.outbox.stalled:
            return await self._read(by, keys)
        (found,) = await self._ask(Locate(0, by, list(keys)))
        return msgspec.json.decode(found, type=dict[str, Location])

    async def watch(self) -> None:
        """Raises Fenced once this node has been buried, which a lost store cannot tell it."""
        while True:
            await asyncio.sleep(self._hall.store.lease_seconds / TICKS)
            with suppress(Refusal):
                if self._hall.outbox.stalled and self._post.me.name not in await self._ask(Roll(0)):
                    raise Fenced("This node has lost the store, and others have taken its rooms.")

    async def _ask(self, call: Call) -> Words:
        peer = next((peer for peer in self._post.others() if peer.beat.ready), None)
        if peer is None:
            raise unreachable()
        return await self._calls.ask(peer, call)

    async def _read(self, by: By, keys: Iterable[str]) -> dict[str, Location]:
        query = directory.by_codes if by == "code" else directory.by_players
        try:
            return await self._hall.clerk.query(query, keys)
        except StoreError:
            raise unreachable() from None

    async def _locate(self, peer: Peer, call: Locate) -> Words:
        return [msgspec.json.encode(await self._read(call.by, call.keys)).decode()]

    async def _roll(self, peer: Peer, call: Roll) -> Words:
        return list(await self._hall.clerk.query(leases.roll))
