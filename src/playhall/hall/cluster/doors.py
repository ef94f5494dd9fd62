"""The ways into a room on any node, with one connection and one seat for each player."""

from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from playhall.engine.rules import Rules
from playhall.hall.cluster import notes
from playhall.hall.cluster.calls import unreachable
from playhall.hall.cluster.lookup import Lookup
from playhall.hall.cluster.post import Peer
from playhall.hall.cluster.remote_room import RemoteRoom
from playhall.hall.cluster.stand_in import make_way
from playhall.hall.connection import Connection
from playhall.hall.doors import Doors
from playhall.hall.gateway import REPLACED
from playhall.hall.rooms.live_room import Role
from playhall.hall.venue import Answer, outcome
from playhall.lobby.codes import ALPHABET, LENGTH
from playhall.protocol.acks import Ack
from playhall.protocol.errors import Refusal
from playhall.store.directory import Location

if TYPE_CHECKING:
    from playhall.hall.cluster.cluster import Cluster
    from playhall.hall.hall import Hall


class ClusterDoors(Doors):
    def __init__(self, hall: "Hall", cluster: "Cluster") -> None:
        super().__init__(hall)
        self._cluster = cluster
        self._post = post = cluster.post
        self._relay = cluster.relay
        self._codes = Lookup(hall, cluster.directory, "code")
        self._seats = Lookup(hall, cluster.directory, "player")
        hall.gateway.on_arrived.append(self._announce)
        post.on_up.append(self._announce_all)
        post.on(notes.Arrived, self._arrived)
        post.on(notes.Seated, self._seated)

    def check_free(self, connection: Connection) -> None:
        if connection in self._relay.entering:
            raise Refusal("already_seated", "You are being given a seat.")
        super().check_free(connection)

    async def clear(self, connection: Connection, staying: bool) -> None:
        """Leaves the present room, and waits until the store has that.

        A node cannot write over another's seat. One that is `staying` on this node need not leave.
        """
        self.check_free(connection)
        self.hall.outbox.check_room()
        if isinstance(connection.venue, RemoteRoom):
            await connection.venue.leave()
        if not staying:
            if connection.venue is not None:
                connection.venue.vacate(connection)
            await self.hall.committer.settled()
        self.check_free(connection)
        if connection.closed or (connection.venue is not None and not staying):
            raise Refusal("busy", "You have gone elsewhere meanwhile.")

    def open(
        self,
        connection: Connection,
        rules: Rules,
        options: msgspec.Struct,
        private: bool,
        role: Role,
    ) -> Answer:
        peer = self._cluster.place(rules.name, [self._post.me])
        if peer is self._post.me and not isinstance(connection.venue, RemoteRoom):
            self.check_free(connection)
            make_way(self.hall.owner, connection, None)
            return super().open(connection, rules, options, private, role)
        return self._open_at(peer, connection, rules, options, private, role)

    async def _open_at(
        self,
        peer: Peer,
        connection: Connection,
        rules: Rules,
        options: msgspec.Struct,
        private: bool,
        role: Role,
    ) -> Ack | None:
        await self.clear(connection, peer is self._post.me)
        if peer is self._post.me:
            return await outcome(self.open(connection, rules, options, private, role))
        entry = notes.Entry(role, notes.Opening(msgspec.json.encode(options), private))
        code = self.hall.owner.new_code()
        return await self._relay.enter(connection, code, rules.name, peer.name, entry).entered

    def join(self, connection: Connection, code: str, role: Role) -> Answer:
        room = self.hall.owner.rooms.get(code)
        if room is None or isinstance(connection.venue, RemoteRoom):
            return self._find_and_join(connection, code, role)
        self.check_free(connection)
        make_way(self.hall.owner, connection, room)
        return super().join(connection, code, role)

    async def _find_and_join(self, connection: Connection, code: str, role: Role) -> Ack | None:
        if room := self.hall.owner.rooms.get(code):
            location: Location | None = Location(room.room.id, code, room.game, self._post.me.name)
        elif len(code) == LENGTH and set(code) <= set(ALPHABET):
            location = await self._codes.find(code)
        else:
            location = None
        if location is None:
            raise self.no_such_room(connection, code)
        rules, peer = self.hall.rules(location.game), self._post.peers.get(location.node or "")
        if connection.venue is not None and peer is not None and role == "player":
            await self._cluster.calls.ask(peer, notes.Knock(0, code))
        return await outcome(
            self.with_data(connection, rules, partial(self._join_at, connection, location, role))
        )

    async def _join_at(self, connection: Connection, location: Location, role: Role) -> Ack | None:
        code, here = location.code, location.code in self.hall.owner.rooms
        await self.clear(connection, here)
        if here:
            return await outcome(self.join(connection, code, role))
        entry = notes.Entry(role)
        return await self._relay.enter(
            connection, code, location.game, location.node, entry
        ).entered

    async def find_seat(self, player: str) -> Location | None:
        found = None if player in self.hall.owner.seats else await self._seats.find(player)
        if found is not None and self._post.bus.problem and found.node != self._post.me.name:
            # Their grace would run out while they waited here, so they must try another node.
            raise unreachable()
        return found

    def resume(self, connection: Connection, found: object) -> Awaitable[None] | None:
        if connection.person.id in self.hall.owner.seats or not isinstance(found, Location):
            return super().resume(connection, found)
        return _settle(self._relay.enter(connection, found.code, found.game, found.node, None))

    def evict(self, player: str, message: str) -> Awaitable[None] | None:
        connection = self.hall.gateway.connections.get(player)
        if connection is not None and isinstance(connection.venue, RemoteRoom):
            return connection.venue.evict(message)
        return super().evict(player, message)

    def _announce(self, connection: Connection) -> None:
        if connection.returning:
            self._post.broadcast(notes.Arrived([(connection.person.id, connection.number)]))

    def _announce_all(self, peer: Peer) -> None:
        connections = self.hall.gateway.connections.items()
        if peer is not self._post.me:
            self._post.send(
                peer, notes.Arrived([(p, c.number) for p, c in connections if c.returning])
            )

    def _arrived(self, peer: Peer, note: notes.Arrived) -> None:
        gateway, seated = self.hall.gateway, []
        for player, number in note.connections:
            gateway.outnumber(number)
            own = gateway.connections.get(player)
            if own is not None and own.returning and own.number > number:
                self._post.send(peer, notes.Arrived([(player, own.number)]))
                continue
            if own is not None:
                own.dismiss("replaced", REPLACED)
            if player in self.hall.owner.seats:
                seated.append(player)
        if seated:
            self.hall.outbox.after(lambda _: self._post.send(peer, notes.Seated(seated)))

    def _seated(self, peer: Peer, note: notes.Seated) -> None:
        for player in note.players:
            connection = self.hall.gateway.connections.get(player)
            if connection is not None and connection.venue is None:
                self.hall.spawn(self._look_again(connection))

    async def _look_again(self, connection: Connection) -> None:
        with suppress(Refusal):
            found = await self.find_seat(connection.person.id)
            if connection.venue is None and not connection.closed:
                self.check_free(connection)
                await outcome(self.resume(connection, found))


async def _settle(room: RemoteRoom) -> None:
    """A seat that turns out to be gone is no reason to turn its player away."""
    with suppress(Refusal):
        await room.entered
