"""The connections of this node: lets players in, one connection each."""

import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from playhall.hall.connection import Connection, as_refusal
from playhall.hall.hooks import Credentials
from playhall.hall.outlet import Outlet
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person, Welcome
from playhall.protocol.message import event
from playhall.protocol.requests import Auth

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

Listener = Callable[[Connection], None]

REPLACED = "You connected again from somewhere else."
OUTDATED = "You have connected again since."


class Identity(Struct):
    person: Person
    token: str
    new: bool = False
    """A guest made just now, who can have no seat to go back to."""


class Gateway:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self._number = 0
        self.connections: dict[str, Connection] = {}
        """By player id."""
        self.on_arrived: list[Listener] = []
        """After the welcome. A connection that this one replaces has departed by then."""
        self.on_departed: list[Listener] = []
        """Once for each connection that arrived. It is still in its room, if it has one."""
        self.on_placed: list[Listener] = []
        """The connection's `venue` changed. The room is in mid-step: do not call it."""

    def connect(
        self, outlet: Outlet, auth: Auth, address: str | None, credentials: Credentials | None
    ) -> Connection:
        # From the wall clock, so that it also orders a player's connections to different nodes.
        self._number = max(self._number + 1, time.time_ns() // 1000)
        connection = Connection(self._hall, outlet, auth.sync == "delta", address, self._number)
        try:
            identity = self._hall.accounts.identify(auth, address, credentials)
        except Exception as error:
            self._reject(connection, as_refusal(error))
            return connection
        if isinstance(identity, Identity) and identity.new:
            self._welcome(connection, identity)
            self._arrive(connection)
        else:
            connection.wait_for(self._admit(connection, identity))
        return connection

    async def _admit(
        self, connection: Connection, identity: Identity | Awaitable[Identity]
    ) -> None:
        try:
            known = identity if isinstance(identity, Identity) else await identity
            seat = await self._hall.doors.find_seat(known.person.id)
        except Exception as error:
            self._reject(connection, as_refusal(error))
            return
        if connection.closed:
            return
        old = self.connections.get(known.person.id)
        if old is not None and old.number > connection.number:
            self._reject(connection, Refusal("forbidden", OUTDATED))
            return
        connection.returning = True
        self._welcome(connection, known)
        # The seat goes straight to the new connection, so the game sees no drop.
        resuming = self._hall.doors.resume(connection, seat)
        if old is not None:
            old.dismiss("replaced", REPLACED)
        self._arrive(connection)
        if resuming is not None:
            await resuming

    def outnumber(self, number: int) -> None:
        """Later connections here rank above this one of another node, whose clock may be ahead."""
        self._number = max(self._number, number)

    def _reject(self, connection: Connection, why: Refusal) -> None:
        self._hall.owner.refusals[why.code] += 1
        connection.outlet.reject(why)
        connection.close()

    def _welcome(self, connection: Connection, identity: Identity) -> None:
        connection.person, connection.token = identity.person, identity.token
        connection.outlet.accept()
        outbox = self._hall.outbox
        welcome = event(Welcome(identity.person, identity.token))
        (outbox.hold if identity.new else outbox.send)(welcome, (connection,))

    def _arrive(self, connection: Connection) -> None:
        self.connections[connection.person.id] = connection
        for listener in self.on_arrived:
            listener(connection)

    def depart(self, connection: Connection) -> None:
        if self.connections.get(connection.person.id) is connection:
            del self.connections[connection.person.id]
            for listener in self.on_departed:
                listener(connection)
