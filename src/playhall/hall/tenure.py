"""This node's right to write: keeps its lease, and starts again after losing it."""

import asyncio
import logging
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from playhall.hall.connection import Connection
from playhall.hall.rooms.committer import RETRY_SECONDS
from playhall.hall.rooms.limbo import Limbo
from playhall.hall.rooms.live_room import LiveRoom
from playhall.hall.venue import IN_DOUBT, Attendee, outcome
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Left
from playhall.protocol.message import Message, refusal
from playhall.store import Fenced, StoreError

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

log = logging.getLogger("playhall")

RENEWALS = 5
"""In one lease."""

_OF_ROOMS = frozenset((b"room", b"state", b"delta", b"event", b"left", b"rated"))


class Tenure:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self.problem: str | None = None

    async def run(self) -> None:
        hall = self._hall
        while True:
            try:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(hall.committer.run())
                    tasks.create_task(self._renew())
                    if hall.cluster is not None:
                        tasks.create_task(hall.cluster.succession.run())
                        tasks.create_task(hall.cluster.directory.watch())
            except* Fenced as fenced:
                self.problem = str(fenced.exceptions[0])
            log.error("%s Joining again.", self.problem)
            await self._rejoin()

    async def _renew(self) -> None:
        store = self._hall.store
        while True:
            await asyncio.sleep(store.lease_seconds / RENEWALS)
            await self._hall.committer.insist(store.renew)

    async def _rejoin(self) -> None:
        hall = self._hall
        hall.outbox.stalled = True
        stranded = self._let_go()
        if hall.cluster is not None:
            # Their matches go on elsewhere, and will not wait until this node has a lease.
            for connection in [c for c, watched in stranded.items() if not watched]:
                hall.spawn(self._restore(connection, stranded.pop(connection)))
        while True:
            try:
                stored = await hall.clerk.write(hall.store.open)
                break
            except StoreError as error:
                self.problem = str(error)
                await asyncio.sleep(RETRY_SECONDS)
        self.problem, hall.outbox.stalled = None, False
        hall.recover(stored)
        log.info("This node has a lease again.")
        for connection, watched in stranded.items():
            hall.spawn(self._restore(connection, watched))

    def _let_go(self) -> dict[Connection, bool]:
        """Forgets every room. Returns who was in one, and whether they only watched."""
        hall, owner = self._hall, self._hall.owner
        if hall.cluster is not None:
            hall.cluster.start_afresh()
        places = {
            connection: (room.code, room.game, owner.seats.get(player) is not room)
            for player, connection in hall.gateway.connections.items()
            if isinstance(room := connection.venue, LiveRoom)
        }
        for room in list(owner.rooms.values()):
            room.abandon()
        owner.unreadable.clear()
        for attendee, messages in hall.committer.start_afresh().items():
            if isinstance(attendee, Connection):
                self._salvage(attendee, messages)
                left = next((m.data for m in messages if m.name == b"left"), None)
                if left and attendee.venue is None and not attendee.closed:
                    code = msgspec.json.decode(left, type=Left).code
                    places.setdefault(attendee, (code, "", False))
        for connection, (code, game, _) in places.items():
            connection.place(Limbo(owner, code, game, Limbo.FENCED))
        return {connection: watched for connection, (_, _, watched) in places.items()}

    def _salvage(self, attendee: Attendee, messages: list[Message]) -> None:
        """Nobody may see what a room did and did not store, yet every request gets an answer."""
        outbox = self._hall.outbox
        for message in messages:
            if message.reply:
                outbox.send(refusal("", message.reply, Refusal("busy", IN_DOUBT)), (attendee,))
            elif message.name == b"welcome":
                outbox.hold(message, (attendee,))
            elif message.name not in _OF_ROOMS:
                outbox.send(message, (attendee,))

    async def _restore(self, connection: Connection, watched: bool) -> None:
        doors, limbo = self._hall.doors, connection.venue
        while True:
            try:
                seat = await doors.find_seat(connection.person.id)
                break
            except Refusal:
                await asyncio.sleep(RETRY_SECONDS)
        if limbo is None or connection.venue is not limbo:
            return
        connection.place(None)
        with suppress(Refusal):
            if watched:
                await outcome(doors.join(connection, limbo.code, "spectator"))
            else:
                await outcome(doors.resume(connection, seat))
        if connection.venue is None:
            connection.tell(Left(limbo.code, "closed", "The server lost touch with this room."))
