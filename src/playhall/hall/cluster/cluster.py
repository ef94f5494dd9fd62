"""A hall's part in its cluster."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from playhall.bus import Bus
from playhall.hall.cluster.bulletin import Bulletin
from playhall.hall.cluster.calls import Calls
from playhall.hall.cluster.directory import Directory
from playhall.hall.cluster.doors import ClusterDoors
from playhall.hall.cluster.host import Host
from playhall.hall.cluster.logouts import spread_logouts
from playhall.hall.cluster.post import TICKS, Beat, Bye, Peer, Post
from playhall.hall.cluster.relay import Relay
from playhall.hall.cluster.succession import Changed, Succession
from playhall.hall.cluster.tables import Tables
from playhall.store import StoreError
from playhall.store.batch import Batch

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

SLACK, SLACK_SEATS = 1.25, 100
"""A room stays with its players unless their node has this much more load than the emptiest."""


def node_name() -> str:
    """Unique, and in the order of starting."""
    return f"{time.time_ns() // 1_000_000:011x}-{secrets.token_hex(4)}"


class Cluster:
    def __init__(self, hall: "Hall", bus: Bus) -> None:
        self._hall = hall
        self._versions = {name: rules.game.version for name, rules in hall.games.items()}
        self._met = False
        self.post = post = Post(hall.store.node, bus, self._beat)
        self.calls = Calls(hall, post)
        self.directory = Directory(hall, post, self.calls)
        self.relay = Relay(hall, post, self.directory)
        self.tables = Tables(hall, post)
        self.host = Host(hall, post, self.calls, self.tables)
        self.doors = ClusterDoors(hall, self)
        self.succession = Succession(hall, self)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        hall, post = self._hall, self.post
        Bulletin(post, hall.desks.lobby, hall.desks.listings, hall.desks.circles)
        spread_logouts(hall, post)
        hall.committer.on_sealed = self._list_early
        async with post.bus.running(post.me.name, post.receive):
            await self.succession.survey()
            await self._greet()
            hall.every(hall.store.lease_seconds / TICKS, self._tick)
            yield

    async def _greet(self) -> None:
        """Gives the others a moment to answer, so that the first player sees the whole hall."""
        peers = [self.post.meet(n) for n, term in self.succession.terms.items() if term.alive]
        for _ in range(TICKS):
            if all(peer.up for peer in peers):
                break
            await asyncio.sleep(self._hall.store.lease_seconds / TICKS / TICKS)

    @property
    def problem(self) -> str | None:
        if self.post.bus.problem is None and self.succession.cut_off and not self._met:
            return "The other nodes of this store cannot be heard. Do all use the same Redis?"
        return self.post.bus.problem

    def place(self, game: str, near: Sequence[Peer]) -> Peer:
        """The node for a new room: the first of `near` that is not much fuller than the rest."""
        me = self.post.me
        me.beat = self._beat()
        able = [peer for peer in (me, *self.post.others()) if game in peer.beat.versions]
        able = [peer for peer in able if peer.beat.ready] or [me]
        emptiest = min(able, key=lambda peer: peer.beat.load)
        most = emptiest.beat.load * SLACK + SLACK_SEATS
        chosen = next((peer for peer in near if peer in able and peer.beat.load <= most), emptiest)
        # Until its next beat, or one node would get every room of a rush.
        chosen.beat.load += 2
        return chosen

    def _beat(self) -> Beat:
        hall = self._hall
        ready = hall.open and not hall.outbox.stalled
        return Beat(len(hall.owner.seats), len(hall.owner.rooms), ready, self._versions)

    def _tick(self) -> None:
        post, clock = self.post, self._hall.owner.clock
        post.tick()
        self.relay.tick()
        self.host.tick()
        self.succession.tick()
        self._met = self._met or bool(post.others())
        alone = post.bus.problem is not None and len(post.peers) > 1
        if alone or any(map(self.host.waits_for, self.succession.cut_off)):
            clock.pause("bus")
        else:
            clock.resume("bus")

    def _list_early(self, batch: Batch) -> None:
        """The other nodes then hear of a room during its commit, and so before its players do."""
        if batch.seats:
            self._hall.desks.listings.refresh()

    def start_afresh(self) -> None:
        for peer in list(self.post.peers.values()):
            self.post.reset(peer)

    async def retire(self) -> None:
        """Hands the rooms, which are all stored, to the others."""
        with suppress(StoreError):
            await self._hall.clerk.write(self._hall.store.hand_over)
        self.post.broadcast(Bye())
        self.post.broadcast(Changed())
        self.post.flush()
