"""Watches the leases: buries the nodes that are dead, and adopts a fair share of their rooms."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

from playhall.hall.cluster.post import TICKS, Note, Peer
from playhall.lobby.codes import new_code
from playhall.store import Fenced, StoreError, directory, leases
from playhall.store.batch import StoredRoom
from playhall.store.leases import Term
from playhall.store.link import Link

if TYPE_CHECKING:
    from playhall.hall.cluster.cluster import Cluster
    from playhall.hall.hall import Hall

log = logging.getLogger("playhall")

AT_ONCE = 250
"""Rooms that are loaded in one turn of the loop."""
SPARE_CODES = 512


class Changed(Note):
    """Rooms have lost their owner, or found one."""


class Succession:
    def __init__(self, hall: "Hall", cluster: "Cluster") -> None:
        self._hall = hall
        self._cluster = cluster
        self._post = cluster.post
        self.terms: dict[str, Term] = {}
        self.cut_off: list[Peer] = []
        """Peers that renew their lease, and cannot be heard."""
        self._last_heard: dict[Peer, Term] = {}
        self._expired: Counter[str] = Counter()
        """For how many ticks in a row each lease has been seen to have run out."""
        self._unclaimed = 0
        self._leftovers = True
        """A node has retired, and may have left results to deliver."""
        self._shelf: dict[str, tuple[int, str]] = {}
        """The id and game of each room that was adopted and would not load, by code."""
        self._wanted = asyncio.Event()
        self._ticked = False
        cluster.post.on(Changed, self._changed)

    def tick(self) -> None:
        self._ticked = True
        self._wanted.set()

    def _changed(self, peer: Peer, note: Changed) -> None:
        self._wanted.set()
        self._cluster.relay.hurry()

    async def run(self) -> None:
        """Raises Fenced once another node has taken this one's rooms."""
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            try:
                await self._round()
            except Fenced:
                raise
            except StoreError as error:
                log.debug("The leases cannot be read: %s", error)
                self._expired.clear()
            except Exception:
                log.exception("A round of the succession failed.")

    async def survey(self) -> dict[int, str]:
        """Reads the leases, and returns the rooms that have no owner."""
        post, heard = self._post, {p: p.silent for p in self._post.peers.values()}
        terms, orphans = await self._hall.clerk.query(_survey)
        for name in terms:
            post.meet(name)
        for peer in list(post.peers.values()):
            before, term = self.terms.get(peer.name), terms.get(peer.name)
            if peer is post.me:
                continue
            if before is not None and (term is None or term.epoch != before.epoch):
                # It may not know yet, and go on beating.
                self._cluster.relay.lose(peer)
                self._last_heard.pop(peer, None)
                self._leftovers = True
            if term is None and (peer.left or (peer.silent and heard.get(peer))):
                del post.peers[peer.name]
                self._cluster.host.forget(peer)
        self.terms = terms
        self._last_heard = {
            peer: self._last_heard.get(peer, terms[peer.name])
            for peer in post.peers.values()
            if peer.silent and heard.get(peer) and peer.name in terms
        }
        self.cut_off = [
            peer
            for peer, last in self._last_heard.items()
            if terms[peer.name].alive and terms[peer.name].expires > last.expires
        ]
        return orphans

    async def _round(self) -> None:
        ticked, self._ticked = self._ticked, False
        orphans = await self.survey()
        if not self._hall.open:
            return
        if ticked:
            await self._bury()
        await self._adopt(orphans, ticked)
        await self._pass_on()
        await self._stock_codes()

    async def _bury(self) -> None:
        """After an outage of the store all leases have run out, so each gets time to be renewed."""
        hall, post = self._hall, self._post
        expired = [n for n, term in self.terms.items() if not term.alive and n != post.me.name]
        self._expired = Counter({name: self._expired[name] + 1 for name in expired})
        for name in expired:
            peer = post.meet(name)
            gone = peer.left or (peer.silent and post.bus.problem is None)
            if self._expired[name] >= (2 if gone else TICKS) and await hall.clerk.read(
                hall.store.bury, name
            ):
                log.warning("Node %s has lost its lease, and its rooms go on elsewhere.", name)
                self._announce()

    def _announce(self) -> None:
        for peer in (self._post.me, *self._post.others()):
            self._post.send(peer, Changed())

    def _suits(self, game: str) -> bool:
        """A room goes to a node with the newest version of its game, which alone may load it."""
        own = self._post.me.beat.versions.get(game, -1)
        return all(peer.beat.versions.get(game, -1) <= own for peer in self._post.others())

    async def _adopt(self, orphans: dict[int, str], ticked: bool) -> None:
        hall, post = self._hall, self._post
        games = {game for game in set(orphans.values()) if self._suits(game)}
        rooms = [room for room, game in orphans.items() if game in games]
        self._unclaimed = self._unclaimed + ticked if rooms else 0
        if self._unclaimed < 3:
            rooms = self._share(rooms, games)
        # Without the bus a node cannot know who should have a room, nor serve its players.
        if (not rooms and not self._leftovers) or (post.bus.problem and len(self.terms) > 1):
            return
        for start in range(0, len(rooms) or 1, AT_ONCE):
            stored = await hall.committer.insist(hall.store.adopt, rooms[start : start + AT_ONCE])
            if not hall.open:
                return
            self.recover(stored)
            if stored:
                self._announce()
        self._leftovers = False

    def _share(self, rooms: list[int], games: set[str]) -> list[int]:
        """Each node works out the same split, which fills the emptiest up first."""
        me = self._post.me
        able = [
            peer
            for peer in self._post.others()
            if all(peer.beat.versions.get(g) == me.beat.versions.get(g) for g in games)
        ]
        loads = {peer.name: peer.beat.rooms for peer in able}
        loads[me.name] = own = len(self._hall.owner.rooms)
        fair = -(-(sum(loads.values()) + len(rooms)) // len(loads))
        before = sum(max(fair - load, 0) for name, load in loads.items() if name < me.name)
        start = min(before, max(len(rooms) - (fair - own), 0))
        return rooms[start : start + max(fair - own, 0)]

    def recover(self, stored: list[StoredRoom]) -> None:
        owner = self._hall.owner
        owner.recover(stored)
        for row in stored:
            if row.code in owner.unreadable:
                self._shelf[row.code] = row.id, row.game
            elif room := owner.rooms.get(row.code):
                # The store then says who sat down elsewhere while the room had no owner.
                for player in room.room.people():
                    owner.seat(player, room)
        self._hall.outbox.ask()

    async def _pass_on(self) -> None:
        """Gives up the rooms that would not load, once a node has come that may do better."""
        hall = self._hall
        self._shelf = {c: row for c, row in self._shelf.items() if c in hall.owner.unreadable}
        codes = {code for code, (_, game) in self._shelf.items() if not self._suits(game)}
        if codes:
            await hall.committer.insist(hall.store.give_up, [self._shelf[c][0] for c in codes])
            for code in codes:
                del hall.owner.unreadable[code]
            self._cluster.host.send_on(codes)
            self._announce()

    async def _stock_codes(self) -> None:
        owner = self._hall.owner
        if len(owner.spare_codes) < SPARE_CODES // 2:
            codes = [new_code(owner) for _ in range(SPARE_CODES)]
            with suppress(StoreError):
                taken = await self._hall.clerk.query(directory.by_codes, codes)
                owner.spare_codes[:0] = [code for code in codes if code not in taken]


def _survey(link: Link) -> tuple[dict[str, Term], dict[int, str]]:
    return leases.terms(link), directory.orphans(link)
