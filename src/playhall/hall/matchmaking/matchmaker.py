"""The queues and the parties. It knows players by id only, and leaves seating to the ushers."""

import asyncio
import math
from collections.abc import Iterable
from itertools import islice
from statistics import fmean
from typing import TYPE_CHECKING

from playhall.engine.rules import Rules
from playhall.hall.matchmaking import orders
from playhall.hall.matchmaking.parties import Parties, check_fits, check_leads
from playhall.hall.venue import Answer
from playhall.lobby.pairing import LOOK_AHEAD, Shape, Ticket, pair
from playhall.lobby.room import Room
from playhall.protocol.acks import PartyCode
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Queued
from playhall.store import ratings

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

SWEEP_SECONDS = 0.5


def shape_of(rules: Rules, ranked: bool, bot_wait: float = 0) -> Shape:
    most = Room.new(0, "", rules, rules.default_options, False, ranked).capacity
    teams = rules.game.teams or 1
    fewest = min(most, max(rules.min_seats, teams, 2 if ranked else 1))
    bots = bot_wait and rules.has_bot and not ranked
    return Shape(fewest, most, teams, ranked, bot_wait if bots else math.inf)


class Line:
    """The queue of one game, casual or ranked."""

    def __init__(self, rules: Rules, shape: Shape) -> None:
        self.queued = Queued(rules.name, shape.ranked)
        self.rules = rules
        self.shape = shape
        self.waiting: dict[tuple[str, ...], Ticket] = {}
        """Without those that are being rated or seated."""


class Matchmaker:
    def __init__(self, hall: "Hall", floor: orders.Floor) -> None:
        self._hall = hall
        self._floor = floor
        self._now = asyncio.get_running_loop().time
        self._parties = Parties(floor, self._withdraw)
        self._lines: dict[tuple[str, bool], Line] = {}
        self._tickets: dict[str, tuple[Line, Ticket]] = {}
        """By player."""
        hall.every(SWEEP_SECONDS, self._sweep)

    def submit(self, order: orders.Order) -> Answer:
        match order:
            case orders.Presence():
                if not order.connected:
                    self._withdraw(order.player)
                self._parties.note(order.player, order.connected, self._now())
            case orders.Enqueue():
                return self._enqueue(order.player, self._line(order.game, order.ranked))
            case orders.Withdraw():
                self._withdraw(order.player)
            case orders.EnterParty():
                return PartyCode(self._parties.enter(order.person, order.code))
            case orders.QuitParty():
                self._parties.quit(order.player)
            case orders.RestoreParty():
                self._parties.restore(order.player, order.party, self._now())
            case orders.Unseated(pairing=pairing):
                line = self._line(pairing.game, pairing.ranked)
                for ticket in pairing.table.tickets:
                    if self._stands(line, ticket):
                        line.waiting[ticket.players] = ticket
        return None

    def company(self, player: str) -> tuple[str, ...]:
        return self._parties.present(player)

    def _line(self, game: str, ranked: bool) -> Line:
        """Follows the hall's games, which `playhall dev` replaces on each save."""
        rules, line = self._hall.rules(game), self._lines.get((game, ranked))
        if line is None or line.rules is not rules:
            shape = shape_of(rules, ranked, self._hall.settings.bot_wait)
            line = self._lines.setdefault((game, ranked), Line(rules, shape))
            line.rules, line.shape = rules, shape
        return line

    def _enqueue(self, player: str, line: Line) -> Answer:
        held = self._tickets.get(player)
        if held is not None and held[0] is line:
            self._floor.tell((player,), line.queued)
            return None
        ticket = Ticket(self._parties.present(player), self._now())
        if len(ticket.players) > 1:
            _check_party(ticket.players, player, line.shape)
        self._withdraw(player)
        for member in ticket.players:
            self._tickets[member] = line, ticket
        self._floor.tell(ticket.players, line.queued)
        if line.shape.ranked:
            return self._rate(line, ticket)
        self._line_up(line, ticket)
        return None

    async def _rate(self, line: Line, ticket: Ticket) -> None:
        try:
            found = await self._hall.clerk.query(ratings.skills, line.rules.name, ticket.players)
        except Exception:
            if self._stands(line, ticket):
                self._withdraw(ticket.players[0])
            raise
        if self._stands(line, ticket):
            rating = fmean(skill.rating for skill in found.values())
            self._line_up(line, Ticket(ticket.players, ticket.since, rating))

    def _stands(self, line: Line, ticket: Ticket) -> bool:
        """Whether this is still its players' ticket, which is kept here without its rating."""
        return self._tickets.get(ticket.players[0]) == (line, Ticket(ticket.players, ticket.since))

    def _line_up(self, line: Line, ticket: Ticket) -> None:
        """Tries the latest tickets at once. What takes waiting is left to the sweep."""
        line.waiting[ticket.players] = ticket
        latest = list(islice(reversed(line.waiting.values()), line.shape.most + LOOK_AHEAD))
        if len(latest) > 1 or len(ticket.players) == line.shape.most:
            for pairing in self._pair(line, reversed(latest)):
                self._floor.seat(pairing)

    def _pair(self, line: Line, tickets: Iterable[Ticket]) -> list[orders.Pairing]:
        tables = pair(tickets, line.shape, self._now())
        pairings = [orders.Pairing(line.rules.name, line.shape.ranked, table) for table in tables]
        for pairing in pairings:
            for ticket in pairing.table.tickets:
                del line.waiting[ticket.players]
            for listener in self._hall.on_paired:
                listener(pairing)
        return pairings

    async def _sweep(self) -> None:
        self._parties.expire(self._now() - self._hall.settings.grace)
        for line in list(self._lines.values()):
            if line.waiting:
                for pairing in self._pair(line, line.waiting.values()):
                    self._floor.seat(pairing)
                    await asyncio.sleep(0)

    def _withdraw(self, player: str) -> None:
        if held := self._tickets.get(player):
            line, ticket = held
            line.waiting.pop(ticket.players, None)
            for member in ticket.players:
                del self._tickets[member]
            self._floor.tell(ticket.players, Queued(None))


def _check_party(members: tuple[str, ...], player: str, shape: Shape) -> None:
    check_leads(members, player)
    # Friends on opposing sides could hand each other rating points.
    if shape.ranked and (shape.teams == 1 or len(members) > shape.team_size):
        raise Refusal("forbidden", "A party can play ranked only if it fits in one team.")
    check_fits(len(members), shape.most)
