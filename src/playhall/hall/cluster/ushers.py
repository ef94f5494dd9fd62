"""Ushers for a cluster, where the matchmaker, the other players and the room may be anywhere."""

import asyncio
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from playhall.engine.rules import Rules
from playhall.hall.cluster import notes
from playhall.hall.cluster.post import TICKS, Note, Peer
from playhall.hall.cluster.queues import Company, SharedQueues, Submit, Summon, Tell
from playhall.hall.cluster.tables import Absent
from playhall.hall.connection import Connection, as_refusal
from playhall.hall.foyer.room_list import RoomList
from playhall.hall.matchmaking import orders
from playhall.hall.matchmaking.matchmaker import shape_of
from playhall.hall.matchmaking.parties import check_fits, check_leads
from playhall.hall.matchmaking.ushers import WORLDS_TRIED, Ushers, is_free
from playhall.hall.venue import Answer, outcome
from playhall.protocol import requests
from playhall.protocol.acks import Ack, Entered
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Queued

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Follow(Note):
    """A party's leader has dropped into this room."""

    players: list[str]
    code: str


class ClusterUshers(Ushers):
    queues: SharedQueues

    def __init__(self, hall: "Hall", rooms: RoomList) -> None:
        assert hall.cluster is not None
        self._cluster = hall.cluster
        self._post = post = hall.cluster.post
        self._seating: dict[str, asyncio.Event] = {}
        """For each player who has been summoned to a table: set when that is settled."""
        super().__init__(hall, rooms)
        post.on(Tell, self._told)
        post.on(Summon, self._summoned)
        post.on(Follow, self._follow)
        post.on_up.append(self._regroup)
        post.on_down.append(self._regroup)
        hall.every(hall.store.lease_seconds / TICKS, self._regroup)

    def _open_queues(self, hall: "Hall") -> SharedQueues:
        return SharedQueues(hall, self._cluster)

    def _regroup(self, peer: Peer | None = None) -> None:
        """Moves this node's parties and tickets to a matchmaker that does not have them."""
        queues, before = self.queues, self.queues.leader
        if not queues.elect() and not (peer is before and before.up):
            return
        if before is not queues.leader and before.up:
            for player in self._hall.gateway.connections:
                self._post.send(before, Submit(0, orders.Presence(player, False)))
        for connection, party in self.parties.items():
            queues.submit(orders.RestoreParty(connection.person.id, party))
        for connection, ticket in list(self.tickets.items()):
            own = self.parties.get(connection)
            if own is not None and len(own.members) > 1:
                # Its other members may be back later than it would be matched.
                self.tell((connection.person.id,), Queued(None))
            elif ticket.game is not None:
                order = orders.Enqueue(connection.person.id, ticket.game, ticket.ranked)
                self._post.send(queues.leader, Submit(0, order))

    async def _queue(self, connection: Connection, request: requests.Queue) -> Ack | None:
        """If the ticket completes a table, the room comes before the ack, as on a lone node."""
        answer = await outcome(super()._queue(connection, request))
        if seating := self._seating.get(connection.person.id):
            await seating.wait()
        return answer

    def _told(self, peer: Peer, note: Tell) -> None:
        if peer is not self.queues.leader:
            return
        if note.party is not None:
            self.tell(tuple(note.players), note.party)
        elif note.queued is not None:
            ended, found = note.queued.game is None, self._connected(tuple(note.players))
            due = [c.person.id for c in found if not ended or c in self.tickets]
            self.tell(tuple(due), note.queued)

    def _placed(self, connection: Connection) -> None:
        """The ticket's end must reach the player before the room does."""
        if connection in self.tickets and not is_free(connection):
            self.tell((connection.person.id,), Queued(None))
            self._post.send(self.queues.leader, Submit(0, orders.Withdraw(connection.person.id)))

    def is_due(self, connection: Connection, pairing: orders.Pairing) -> bool:
        return (
            super().is_due(connection, pairing) and connection not in self._cluster.relay.entering
        )

    def _summoned(self, peer: Peer, note: Summon) -> None:
        for player in note.players:
            self._seating[player] = settled = asyncio.Event()
            self._hall.spawn(self._attend(peer, player, note, settled))

    async def _attend(
        self, leader: Peer, player: str, note: Summon, settled: asyncio.Event
    ) -> None:
        try:
            await self._sit(leader, player, note)
        finally:
            settled.set()
            if self._seating.get(player) is settled:
                del self._seating[player]

    async def _sit(self, leader: Peer, player: str, note: Summon) -> None:
        cluster, pairing = self._cluster, note.pairing
        connection = self._hall.gateway.connections.get(player)
        owner = cluster.post.meet(note.owner)
        try:
            if connection is None or leader is not self.queues.leader:
                raise Refusal("wrong_phase", "The ticket has ended.")
            await self._prepare(connection, pairing, owner is self._post.me)
        except Refusal:
            if connection is None:
                self._post.send(leader, Submit(0, orders.Presence(player, False)))
            elif connection not in self.tickets:
                self._post.send(leader, Submit(0, orders.Withdraw(player)))
            self._post.send(owner, Absent(note.code, pairing))
            return
        if owner is self._post.me:
            await cluster.tables.arrive(note.code, pairing, connection).wait()
        else:
            entry = notes.Entry("player", pairing=pairing)
            with suppress(Refusal):
                await cluster.relay.enter(
                    connection, note.code, pairing.game, owner.name, entry
                ).entered

    async def _prepare(self, connection: Connection, pairing: orders.Pairing, here: bool) -> None:
        """Raises a Refusal unless the connection is ready to sit down."""
        if self.is_due(connection, pairing):
            try:
                await self._load(connection, self._hall.games[pairing.game])
            except Exception as error:
                connection.refuse("queue", b"", as_refusal(error))
                self.tell((connection.person.id,), Queued(None))
        if self.is_due(connection, pairing):
            await self._cluster.doors.clear(connection, here)
        if not self.is_due(connection, pairing):
            raise Refusal("wrong_phase", "The ticket has ended.")

    def _find_world(
        self, connection: Connection, company: list[Connection], rules: Rules
    ) -> Answer:
        return self._lead(connection, rules)

    async def _lead(self, connection: Connection, rules: Rules) -> Ack | None:
        company = [player := connection.person.id]
        if connection in self.parties:
            company = await self._cluster.calls.ask(self.queues.leader, Company(0, player))
            check_leads(company, player)
        entered = await self._enter_world(connection, rules, len(company))
        if isinstance(entered, Entered) and len(company) > 1:
            await self._hall.committer.settled()
            for peer in (self._post.me, *self._post.others()):
                self._post.send(peer, Follow(company[1:], entered.code))
        return entered

    async def _enter_world(self, connection: Connection, rules: Rules, seats: int) -> Ack | None:
        doors = self._hall.doors
        for code in list(islice(self._rooms.vacancies(rules.name, seats), WORLDS_TRIED)):
            if connection.closed:
                return None
            with suppress(Refusal):
                return await outcome(doors.join(connection, code, "player"))
        check_fits(seats, shape_of(rules, False).most)
        await self._load(connection, rules)
        if connection.closed:
            return None
        return await outcome(doors.open(connection, rules, rules.new_options(), False, "player"))

    def _follow(self, peer: Peer, note: Follow) -> None:
        for connection in self._connected(tuple(note.players)):
            self._hall.spawn(self._join(connection, note.code))

    async def _join(self, connection: Connection, code: str) -> None:
        try:
            if not connection.closed:
                await outcome(self._hall.doors.join(connection, code, "player"))
        except Exception as error:
            connection.refuse("queue", b"", as_refusal(error))
