"""Matchmaking at the connections: takes requests to the matchmaker, and players to their seats."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from playhall.engine.rules import Rules
from playhall.hall.connection import Connection, as_refusal
from playhall.hall.foyer.room_list import RoomList
from playhall.hall.matchmaking import orders
from playhall.hall.matchmaking.matchmaker import Matchmaker, shape_of
from playhall.hall.matchmaking.parties import check_fits, check_leads
from playhall.hall.rooms.live_room import LiveRoom
from playhall.hall.venue import Answer, Attendee, outcome
from playhall.protocol import requests
from playhall.protocol.acks import Ack, Entered
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Party, Queued
from playhall.protocol.message import event
from playhall.protocol.text import fold

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

WORLDS_TRIED = 8
"""A world may turn a player away. After this many, a new one is opened."""


class Ushers:
    def __init__(self, hall: "Hall", rooms: RoomList) -> None:
        self.queues = self._open_queues(hall)
        self.tickets: dict[Connection, Queued] = {}
        """As the matchmaker last told each connection, as are `parties`."""
        self.parties: dict[Connection, Party] = {}
        self._hall = hall
        self._rooms = rooms
        hall.handle(requests.Queue, self._queue)
        hall.handle(requests.Unqueue, self._unqueue)
        hall.handle(requests.CreateParty, self._create_party)
        hall.handle(requests.JoinParty, self._join_party)
        hall.handle(requests.LeaveParty, self._leave_party)
        hall.gateway.on_arrived.append(self._arrived)
        hall.gateway.on_placed.append(self._placed)
        hall.gateway.on_departed.append(self._departed)

    def _open_queues(self, hall: "Hall") -> orders.Queues:
        return Matchmaker(hall, self)

    def _arrived(self, connection: Connection) -> None:
        self.queues.submit(orders.Presence(connection.person.id, True))

    def _placed(self, connection: Connection) -> None:
        if connection in self.tickets and not is_free(connection):
            self.queues.submit(orders.Withdraw(connection.person.id))

    def _departed(self, connection: Connection) -> None:
        self.tickets.pop(connection, None)
        self.parties.pop(connection, None)
        self.queues.submit(orders.Presence(connection.person.id, False))

    def _queue(self, connection: Connection, request: requests.Queue) -> Answer:
        rules = self._hall.rules(request.game)
        if request.ranked and (rules.game.drop_in or rules.max_seats == 1):
            raise Refusal("bad_request", f"{rules.title} has no ranked matches.")
        company = self._company(connection)
        self._hall.outbox.check_room()
        if not rules.game.drop_in:
            return self.queues.submit(
                orders.Enqueue(connection.person.id, rules.name, request.ranked)
            )
        return self._find_world(connection, company, rules)

    def _find_world(
        self, connection: Connection, company: list[Connection], rules: Rules
    ) -> Answer:
        check_leads([member.person.id for member in company], connection.person.id)
        if self._hall.hooks.load_player is None:
            return self._drop_in(company, rules)
        return self._load_and_drop_in(company, rules)

    def _unqueue(self, connection: Connection, request: requests.Unqueue) -> Answer:
        return self.queues.submit(orders.Withdraw(connection.person.id))

    def _create_party(self, connection: Connection, request: requests.CreateParty) -> Answer:
        return self.queues.submit(orders.EnterParty(connection.person, None))

    async def _join_party(self, connection: Connection, request: requests.JoinParty) -> Ack | None:
        wrong_codes = self._hall.doors.wrong_codes
        wrong_codes.check(connection.address)
        if connection.closed:
            return None
        try:
            order = orders.EnterParty(connection.person, fold(request.code))
            return await outcome(self.queues.submit(order))
        except Refusal as why:
            if why.code == "not_found":
                wrong_codes.spend(connection.address)
            raise

    def _leave_party(self, connection: Connection, request: requests.LeaveParty) -> Answer:
        return self.queues.submit(orders.QuitParty(connection.person.id))

    def _company(self, connection: Connection) -> list[Connection]:
        """The connection and its party, the leader first. Raises unless all are free to go."""
        self._hall.doors.check_free(connection)
        party = self.parties.get(connection)
        if party is None:
            return [connection]
        company = self._connected(tuple(member.id for member in party.members))
        for member in company:
            if not is_free(member):
                raise Refusal("already_seated", f"{member.person.name} is still in a room.")
        return company

    def _connected(self, players: tuple[str, ...]) -> list[Connection]:
        connections = self._hall.gateway.connections
        return [connections[player] for player in players if player in connections]

    def tell(self, players: tuple[str, ...], news: Queued | Party) -> None:
        connections = self._connected(players)
        for connection in connections:
            match news:
                case Queued(game=None):
                    self.tickets.pop(connection, None)
                case Queued():
                    self.tickets[connection] = news
                case Party(code=None):
                    self.parties.pop(connection, None)
                case Party():
                    self.parties[connection] = news
        self._hall.outbox.chat(event(news), connections)

    def seat(self, pairing: orders.Pairing) -> None:
        if self._hall.hooks.load_player is None:
            self._seat(pairing)
        else:
            self._hall.spawn(self._load_and_seat(pairing))

    async def _load_and_seat(self, pairing: orders.Pairing) -> None:
        rules, connections = self._hall.games[pairing.game], self._connected(pairing.players)
        loads = [self._load(connection, rules) for connection in connections]
        found = await asyncio.gather(*loads, return_exceptions=True)
        for connection, data in zip(connections, found, strict=True):
            if isinstance(data, Exception):
                connection.refuse("queue", b"", as_refusal(data))
                self.queues.submit(orders.Withdraw(connection.person.id))
            elif not isinstance(data, BaseException):
                connection.data = data
        self._seat(pairing)

    async def _load(self, connection: Connection, rules: Rules) -> bytes | None:
        await outcome(self._hall.doors.with_data(connection, rules, lambda: None))
        return connection.data

    def is_due(self, connection: Connection, pairing: orders.Pairing) -> bool:
        """Whether the connection still waits for such a table."""
        # A rematch can begin under a ticket, with nobody changing places.
        self._placed(connection)
        return self.tickets.get(connection) == Queued(pairing.game, pairing.ranked)

    def _seat(self, pairing: orders.Pairing) -> None:
        """Seats the whole table, or nobody."""
        rules, players = self._hall.games[pairing.game], pairing.players
        due = [c for c in self._connected(players) if self.is_due(c, pairing)]
        room = None
        if len(due) == len(players):
            with suppress(Refusal):
                room = self._hall.owner.open(rules, rules.new_options(), False, pairing.ranked)
        if room is None:
            self.queues.submit(orders.Unseated(pairing))
        else:
            fill(room, pairing, due)

    async def _load_and_drop_in(self, company: list[Connection], rules: Rules) -> Entered | None:
        await asyncio.gather(*(self._load(member, rules) for member in company))
        if company[0].closed:
            return None
        self._hall.doors.check_free(company[0])
        return self._drop_in([m for m in company if not m.closed and is_free(m)], rules)

    def _drop_in(self, company: list[Connection], rules: Rules) -> Entered:
        owner = self._hall.owner
        for code in list(islice(self._rooms.vacancies(rules.name, len(company)), WORLDS_TRIED)):
            with suppress(Refusal):
                return _enter(owner.rooms[code], company)
        check_fits(len(company), shape_of(rules, False).most)
        return _enter(owner.open(rules, rules.new_options()), company)


def fill(room: LiveRoom, pairing: orders.Pairing, attendees: Sequence[Attendee]) -> None:
    """Seats a table's players, who come in its order, and then its bots."""
    teams = [team for teams in pairing.table.teams for team in teams]
    for attendee in attendees:
        # The end of the ticket then comes with the room, and not a moment before.
        room.outbox.fence(attendee)
    for attendee, team in zip(attendees, teams, strict=True):
        room.enter(attendee, "player", team if room.room.rules.game.teams else None)
    for _ in range(pairing.table.bots):
        room.add_bot()


def _enter(room: LiveRoom, company: list[Connection]) -> Entered:
    entered = room.enter(company[0])
    for member in company[1:]:
        try:
            room.enter(member)
        except Refusal as why:
            member.refuse("queue", b"", why)
    return entered


def is_free(connection: Connection) -> bool:
    return connection.venue is None or not connection.venue.holds(connection)
