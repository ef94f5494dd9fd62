"""The gateway's end of the relay: its connections' stays in rooms that other nodes own."""

import asyncio
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING

from playhall.hall.cluster import notes
from playhall.hall.cluster.calls import unreachable
from playhall.hall.cluster.directory import Directory
from playhall.hall.cluster.post import Peer, Post
from playhall.hall.cluster.remote_room import RemoteRoom
from playhall.hall.connection import Connection
from playhall.protocol.errors import Refusal
from playhall.store.directory import Location

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Relay:
    def __init__(self, hall: "Hall", post: Post, directory: Directory) -> None:
        self.hall = hall
        self.post = post
        self._directory = directory
        self.entering: set[Connection] = set()
        """Those that have asked for a place, and have no answer yet."""
        self.unsettled: dict[RemoteRoom, None] = {}
        """Those that are not attached."""
        self._by_key: dict[int, RemoteRoom] = {}
        self._keys = count(1)
        self._wanted = asyncio.Event()
        post.on(notes.Mail, self._mail)
        post.on(notes.Elsewhere, self._elsewhere)
        post.on_down.append(self.lose)
        post.on_up.append(lambda peer: self._wanted.set())
        hall.spawn(self._seek())

    def enter(
        self,
        connection: Connection,
        code: str,
        game: str,
        node: str | None,
        entry: notes.Entry | None,
    ) -> RemoteRoom:
        """For a connection that is in no room. Without an `entry`, it goes back to its seat."""
        room = RemoteRoom(self, connection, code, game, entry)
        self.unsettled[room] = None
        if entry is None:
            connection.place(room)
        else:
            self.entering.add(connection)
        peer = self.post.peers.get(node or "")
        if entry is not None and (entry.opening or entry.pairing):
            room.opener = peer
        if peer is not None and peer.up:
            room.attach(peer)
        return room

    def enrol(self, room: RemoteRoom) -> int:
        key = next(self._keys)
        self._by_key[key] = room
        return key

    def release(self, room: RemoteRoom) -> None:
        self._by_key.pop(room.key, None)

    def lose(self, peer: Peer) -> None:
        for room in [room for room in self._by_key.values() if room.peer is peer]:
            room.lose(certain=peer.left)
        self._wanted.set()

    def hurry(self) -> None:
        self._wanted.set()

    def tick(self) -> None:
        for room in list(self.unsettled):
            room.tick()
        if self.post.bus.problem is None:
            self._wanted.set()

    def _mail(self, peer: Peer, note: notes.Mail) -> None:
        by_key, messages = self._by_key, note.messages
        for key, due in note.due:
            if (room := by_key.get(key)) is not None:
                room.receive(messages, due)

    def _elsewhere(self, peer: Peer, note: notes.Elsewhere) -> None:
        if room := self._by_key.get(note.key):
            room.opener = None
            room.lose(certain=True)

    async def _seek(self) -> None:
        """Looks up all rooms that are out of reach in one query."""
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            lost = {room: room.key for room in self.unsettled if room.peer is None}
            if not lost:
                continue
            # Whether an opener is gone must be known before the query, to trust a miss.
            known = set(self.post.peers.values())
            with suppress(Refusal):
                found = await self._directory.locate("code", {room.code for room in lost})
                for room, key in lost.items():
                    if room in self.unsettled and room.key == key:
                        self._follow(room, found.get(room.code), room.opener in known)

    def _follow(self, room: RemoteRoom, location: Location | None, opening: bool) -> None:
        if location is None and not opening:
            gone = Refusal("no_such_room", "The room has closed.")
            room.end(unreachable() if room.entry and room.entry.opening else gone)
            return
        peer = room.opener
        if location is not None:
            # A node that has been buried is not met by those that start later.
            peer = None if location.node is None else self.post.meet(location.node)
        if peer is not None and peer.up:
            room.attach(peer)
