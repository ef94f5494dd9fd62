"""What the ushers, who have the connections, and the matchmaker, who has the queues, exchange."""

from typing import Protocol

from msgspec import Struct

from playhall.hall.venue import Answer
from playhall.lobby.pairing import Table
from playhall.protocol.events import Party, Person, Queued


class Enqueue(Struct, tag=True, gc=False):
    """Queues a player, with their party. It replaces a ticket for anything else."""

    player: str
    game: str
    ranked: bool


class Withdraw(Struct, tag=True, gc=False):
    """Ends the ticket that a player is on, if there is one."""

    player: str


class Presence(Struct, tag=True, gc=False):
    """A player has connected, or their connection is gone."""

    player: str
    connected: bool


class EnterParty(Struct, tag=True, gc=False):
    person: Person
    code: str | None
    """None for a new party."""


class QuitParty(Struct, tag=True, gc=False):
    player: str


class RestoreParty(Struct, tag=True, gc=False):
    """Tells a new matchmaker of the party that a player was in."""

    player: str
    party: Party


class Pairing(Struct, tag=True, gc=False):
    """A table to be seated. Each ticket ends as its players sit down, or comes back `Unseated`."""

    game: str
    ranked: bool
    table: Table

    @property
    def players(self) -> tuple[str, ...]:
        return tuple([player for ticket in self.table.tickets for player in ticket.players])


class Unseated(Struct, tag=True, gc=False):
    """The table's tickets that are still good go back to their places in the queue."""

    pairing: Pairing


Order = Enqueue | Withdraw | Presence | EnterParty | QuitParty | RestoreParty | Unseated


class Queues(Protocol):
    def submit(self, order: Order) -> Answer:
        """Only `Enqueue` and `EnterParty` have an answer, or raise a Refusal."""


class Floor(Protocol):
    """The players, wherever they are connected."""

    def tell(self, players: tuple[str, ...], news: Queued | Party) -> None: ...

    def seat(self, pairing: Pairing) -> None: ...
