"""One client's link to the hall, whatever carries it. Its requests are handled in order."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from playhall.hall.outlet import Deaf, Outlet
from playhall.hall.venue import Attendee, Venue
from playhall.protocol.acks import Ack
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Goodbye, Person
from playhall.protocol.message import Reply, ack, event, refusal
from playhall.protocol.requests import NAMES, Act, Request
from playhall.store import StoreError

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

log = logging.getLogger("playhall")

UNKNOWN = Person("", "")
"""Stands for the player until they are known."""


def as_refusal(error: Exception) -> Refusal:
    """Tells the player no more of a failure than that it is not theirs."""
    if isinstance(error, Refusal):
        return error
    # A store that fails is no bug, and its one sentence says all.
    log.error(
        "A request failed: %s", error, exc_info=None if isinstance(error, StoreError) else error
    )
    return Refusal("busy", "The server could not do that just now. Try again shortly.")


class Connection(Attendee):
    __slots__ = ("_backlog", "_backlog_bytes", "address", "closed", "hall", "returning", "token")

    def __init__(
        self, hall: "Hall", outlet: Outlet, delta: bool, address: str | None, number: int
    ) -> None:
        super().__init__(outlet, delta, UNKNOWN, number)
        self.hall = hall
        self.address = address
        """None for a direct loopback client, whom no limit by address holds."""
        self.token = ""
        self.closed = False
        self.returning = False
        """The player was known before, and so may have another connection."""
        self._backlog: deque[Callable[[], None]] | None = None
        """Not None while something is awaited: the requests that came meanwhile."""
        self._backlog_bytes = 0

    def act(self, act: Act, reply: Reply) -> None:
        if self._backlog is not None:
            self._defer("act", reply, partial(self.act, act, reply), act)
        elif self.venue is not None:
            self.venue.act(self, act, reply)
        else:
            self.refuse("act", reply, Refusal("not_seated", "You are not in a room."))

    def request(self, request: Request, reply: Reply) -> None:
        if type(request) is Act:
            self.act(request, reply)
            return
        name = NAMES[type(request)]
        if self._backlog is not None:
            self._defer(name, reply, partial(self.request, request, reply), request)
            return
        if self.closed:
            return
        try:
            self.hall.outbox.check_waiting(self, self.hall.settings.message_burst)
            answer = self.hall.handlers[type(request)](self, request)
        except Exception as error:
            self._refuse(name, reply, as_refusal(error))
            return
        if answer is None or isinstance(answer, Ack):
            self._ack(reply, answer)
        else:
            self.wait_for(self._answer(name, reply, answer))

    async def _answer(self, name: str, reply: Reply, answer: Awaitable[Ack | None]) -> None:
        try:
            self._ack(reply, await answer)
        except Exception as error:
            self._refuse(name, reply, as_refusal(error))

    def _ack(self, reply: Reply, answer: Ack | None) -> None:
        if reply:
            self.hall.outbox.send(ack(reply, answer), (self,))

    def refuse(self, name: str, reply: Reply, why: Refusal) -> None:
        """Answers, in its turn, a request that could not be read."""
        if self._backlog is not None:
            self._defer(name, reply, partial(self.refuse, name, reply, why), why.message)
            return
        self._refuse(name, reply, why)
        if name == "act" and why.code == "bad_request":
            self._judge(self.conduct.forged)

    def _refuse(self, name: str, reply: Reply, why: Refusal) -> None:
        self.hall.owner.refusals[why.code] += 1
        self.hall.outbox.chat(refusal(name[:40], reply, why), (self,))

    def wait_for(self, work: Awaitable[None]) -> None:
        """Keeps later requests waiting until `work` is done."""
        if self._backlog is None:
            self._backlog = deque()
        self.hall.spawn(self._wait(work))

    async def _wait(self, work: Awaitable[None]) -> None:
        try:
            await work
        finally:
            backlog, self._backlog = self._backlog, None
            while backlog and self._backlog is None:
                backlog.popleft()()
            if backlog:
                self._backlog = backlog
            else:
                self._backlog_bytes = 0

    def _defer(self, name: str, reply: Reply, retry: Callable[[], None], content: object) -> None:
        assert self._backlog is not None
        limits = self.hall.settings
        size = self._backlog_bytes + len(msgspec.json.encode(content))
        if len(self._backlog) < limits.message_burst and size <= limits.unsent_bytes:
            self._backlog.append(retry)
            self._backlog_bytes = size
        else:
            self._refuse(name, reply, Refusal("busy", "Too many requests are waiting."))

    def tell(self, payload: Struct) -> None:
        """Sends one event."""
        self.hall.outbox.chat(event(payload), (self,))

    def flooded(self) -> None:
        """A message came past the rate limit."""
        self._judge(self.conduct.flooded)

    def _judge(self, offence: Callable[[float], str | None]) -> None:
        if self.venue is not None and (reason := offence(self.hall.owner.clock.now())):
            self.venue.eject(self, reason)

    def drained(self) -> None:
        if self.venue is not None:
            self.venue.drained(self)

    def place(self, venue: Venue | None) -> None:
        self.venue = venue
        if not self.closed:
            for listener in self.hall.gateway.on_placed:
                listener(self)

    def dismiss(
        self, reason: Literal["replaced", "logout", "deleted", "banned"], message: str
    ) -> None:
        """Ends the connection from the hall's side, after what it is still due."""
        if self.closed:
            return
        self._depart()
        outbox = self.hall.outbox
        outbox.hold(event(Goodbye(reason, message)), (self,))
        outbox.after(lambda _: self.outlet.close())

    def close(self) -> None:
        """The transport has lost the client. It may be called at any time, and again."""
        self.outlet = Deaf()  # Messages may still be on their way.
        if not self.closed:
            self._depart()

    def _depart(self) -> None:
        self.closed = True
        self.hall.gateway.depart(self)
        if self.venue is not None:
            self.venue.drop(self)
