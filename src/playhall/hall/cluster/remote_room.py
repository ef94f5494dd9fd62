"""A room on another node, as one connection sees it. It follows the room from owner to owner."""

import asyncio
import re
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from playhall.hall.cluster import notes
from playhall.hall.cluster.calls import promise, unreachable
from playhall.hall.cluster.post import TICKS, Peer
from playhall.hall.connection import Connection
from playhall.hall.venue import IN_DOUBT, Attendee
from playhall.protocol.acks import Entered
from playhall.protocol.errors import Code, Refusal
from playhall.protocol.events import Left
from playhall.protocol.message import OK, Message, Reply, event, refusal
from playhall.protocol.requests import NAMES, Act, Leave, Request

if TYPE_CHECKING:
    from playhall.hall.cluster.relay import Relay

PATIENCE = 3 * TICKS
"""How long requests wait for a room that is out of reach, before they get `busy`."""

_Question = notes.Ask | notes.Vacate | notes.Expel
_Errand = tuple[notes.Move, Reply] | tuple[_Question, asyncio.Future[None]]
"""A note for the owner, and who waits for its answer."""


class _Verdict(Struct):
    ok: bool
    error: Code = "busy"
    message: str = ""
    seat: int | None = None


class _Stage(Struct):
    phase: str


_read_verdict = msgspec.json.Decoder(_Verdict).decode
_read_stage = msgspec.json.Decoder(_Stage).decode
_find_v = re.compile(rb"\d+").findall
"""`v` comes first, in a `state` and in a `delta`."""


class RemoteRoom:
    def __init__(
        self,
        relay: "Relay",
        connection: Connection,
        code: str,
        game: str,
        entry: notes.Entry | None,
    ) -> None:
        self.code = code
        self.game = game
        self.entry = entry
        self.entered: asyncio.Future[Entered] = promise()
        self.peer: Peer | None = None
        """None while its owner is being looked for."""
        self.opener: Peer | None = None
        """The node that was asked to open it, until the store can know of that."""
        self.key = 0
        self._relay = relay
        self._connection = connection
        self._to = (connection,)
        self._send = relay.hall.outbox.send
        self._realtime = game in relay.hall.games and relay.hall.games[game].realtime
        self._watching = entry is not None and entry.role == "spectator"
        self._attached = self._congested = self._closed = False
        self._ticks = self._serial = 0
        self._flying: dict[Reply, _Errand] = {}
        self._waiting: list[_Errand] = []
        self._room = self._update = b""

    def holds(self, attendee: Attendee) -> bool:
        if self._watching:
            return False
        # A room that has let the attendee in without describing itself cannot be loaded.
        return _read_stage(self._room).phase != "finished" if self._room else not self._attached

    def act(self, attendee: Attendee, act: Act, reply: Reply) -> None:
        self._dispatch((notes.Move(0, b"", act.action, bytes(act.args), act.id), reply))

    def handle(self, attendee: Attendee, request: Request) -> "asyncio.Future[None]":
        body, person = msgspec.json.encode(request), attendee.person
        return self._ask(notes.Ask(0, b"", NAMES[type(request)], body, person, attendee.data))

    def leave(self) -> "asyncio.Future[None]":
        """Done once the store has the seat as free."""
        return self._ask(notes.Vacate(0, b""))

    def evict(self, message: str) -> "asyncio.Future[None]":
        return self._ask(notes.Expel(0, b"", message, False))

    def vacate(self, attendee: Attendee) -> None:
        self.handle(attendee, Leave())
        self._close()

    def eject(self, attendee: Attendee, reason: str) -> None:
        self._ask(notes.Expel(0, b"", reason, True))

    def drop(self, attendee: Attendee) -> None:
        if self.peer is not None:
            self._relay.post.send(self.peer, notes.Drop(self.key))
        self._close()

    def drained(self, attendee: Attendee) -> None:
        if self._congested and self.peer is not None:
            self._congested = False
            self._relay.post.send(self.peer, notes.Congested(self.key, False))

    def _ask(self, note: _Question) -> "asyncio.Future[None]":
        future = promise()
        self._dispatch((note, future))
        return future

    def _dispatch(self, errand: _Errand) -> None:
        if self._attached:
            assert self.peer is not None
            note = errand[0]
            note.key = self.key
            # An input that wants no ack is soon outdated in a realtime game, and is not followed.
            if errand[1] or not self._realtime:
                self._serial += 1
                note.reply = b"%d" % self._serial
                self._flying[note.reply] = errand
            self._relay.post.send(self.peer, note)
        elif (
            self._ticks < PATIENCE
            and len(self._waiting) < self._relay.hall.settings.message_burst
            and not self._closed
        ):
            self._waiting.append(errand)
        else:
            self._refuse(errand, unreachable())

    def _refuse(self, errand: _Errand, why: Refusal) -> None:
        waiter = errand[1]
        if isinstance(waiter, bytes):
            self._send(refusal("act", waiter, why), self._to)
        elif not waiter.done():
            waiter.set_exception(why)

    def receive(self, messages: list[Message], due: list[int]) -> None:
        connection, out = self._connection, False
        for place in due:
            message = messages[place]
            if message.reply:
                self._answered(message)
                continue
            name = message.name
            if name == b"state" or name == b"delta":
                self._update = message.data
            elif name == b"room":
                self._room = message.data
            elif name == notes.OUT:
                out = True
                continue
            if connection.venue is not self:
                self._place()
            self._send(message, self._to)
        if out:
            self._close()
        elif connection.outlet.congested and not self._congested and self.peer is not None:
            self._congested = True
            self._relay.post.send(self.peer, notes.Congested(self.key, True))

    def _answered(self, message: Message) -> None:
        errand = self._flying.pop(message.reply, None)
        if errand is None:
            if message.reply == notes.ATTACHED:
                self._admitted(_read_verdict(message.data))
            return
        waiter = errand[1]
        if type(waiter) is bytes and waiter:
            message.reply = waiter
            self._send(message, self._to)
        elif message.data != OK and not (verdict := _read_verdict(message.data)).ok:
            self._refuse(errand, Refusal(verdict.error, verdict.message))
        elif not isinstance(waiter, bytes) and not waiter.done():
            waiter.set_result(None)

    def attach(self, peer: Peer) -> None:
        connection = self._connection
        self._note_v()
        self.peer, self.key = peer, self._relay.enrol(self)
        who = connection.person, connection.number, connection.delta, connection.v
        note = notes.Attach(self.key, self.code, self.game, *who, connection.data, self.entry)
        self._relay.post.send(peer, note)

    def _admitted(self, verdict: _Verdict) -> None:
        if not verdict.ok:
            if verdict.error == "busy" and self.entered.done():
                self.lose()
            else:
                self.end(Refusal(verdict.error, verdict.message))
            return
        self._attached, self._ticks, self.opener = True, 0, None
        self._relay.unsettled.pop(self, None)
        self.entry = notes.Entry("spectator") if self._watching else None
        self._place()
        if not self.entered.done():
            self.entered.set_result(Entered(self.code, verdict.seat))
        if self._connection.closed:
            self.drop(self._connection)
        waiting, self._waiting = self._waiting, []
        for errand in waiting:
            self._dispatch(errand)

    def _place(self) -> None:
        if self._connection.venue is None and not self._closed:
            self._relay.entering.discard(self._connection)
            self._connection.place(self)

    def lose(self, certain: bool = False) -> None:
        """The owner is out of reach. If `certain`, it has done nothing that it has not answered."""
        self._relay.release(self)
        self.peer, self._attached, self._congested = None, False, False
        self._relay.unsettled[self] = None
        flying, self._flying = self._flying, {}
        for errand in flying.values():
            if certain or (type(errand[0]) is notes.Move and errand[0].id is not None):
                self._waiting.append(errand)
            else:
                self._refuse(errand, Refusal("busy", IN_DOUBT))

    def tick(self) -> None:
        """Called while it is not attached."""
        self._ticks += 1
        if self.peer is not None and self._ticks % (2 * TICKS) == 0:
            self.lose()
        if self._ticks == PATIENCE:
            waiting, self._waiting = self._waiting, []
            for errand in waiting:
                self._refuse(errand, Refusal("busy", IN_DOUBT) if errand[0].key else unreachable())
            if not self.entered.done():
                self.entered.set_exception(Refusal("busy", IN_DOUBT))
                if self._watching or self._connection.closed:
                    self.drop(self._connection)
                else:
                    # The seat may have been taken, so the search goes on, but takes no new one.
                    self.entry = self.opener = None
                    self._place()

    def end(self, why: Refusal) -> None:
        """There is no such room, or no place in it."""
        if not self.entered.done():
            self.entered.set_exception(why)
        if self._room and why.code != "forbidden":
            self._send(event(Left(self.code, "closed", why.message)), self._to)
        self._close()

    def _note_v(self) -> None:
        if self._update:
            self._connection.v = max(self._connection.v, int(_find_v(self._update[:32])[0]))

    def _close(self) -> None:
        if self._closed:
            return
        self._note_v()
        self._relay.release(self)
        self._relay.unsettled.pop(self, None)
        self.peer, self._attached, self._closed = None, False, True
        why = Refusal("not_seated", "You are not in a room.")
        for errand in [*self._flying.values(), *self._waiting]:
            self._refuse(errand, why)
        self._flying, self._waiting = {}, []
        if not self.entered.done():
            self.entered.set_exception(why)
        if self._connection.venue is self:
            self._connection.place(None)
        else:
            self._relay.entering.discard(self._connection)
