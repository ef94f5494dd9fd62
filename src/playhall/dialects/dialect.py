"""The base of a dialect: one client, between its own events and the hall's requests and events."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import msgspec
from msgspec import Raw

from playhall.dialects.handlers import Handler, Hearer, handlers_of, hearers_of
from playhall.game import Game
from playhall.hall.connection import as_refusal
from playhall.hall.hall import Hall
from playhall.hall.hooks import Credentials
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person, Refused
from playhall.protocol.message import Message
from playhall.protocol.requests import NAMES, Act, Auth, Join, Request
from playhall.protocol.text import fold
from playhall.server.access import Peer
from playhall.server.native import NativeSocket
from playhall.server.sockets import Application
from playhall.store import directory
from playhall.wire.socketio import EVENT, MAIN, frames, message_frame

_OWN = b"dialect"
"""The reply of the dialect's own request. A client's are digits."""
_decode_refused = msgspec.json.Decoder(Refused).decode

_Job = tuple[str, Callable[[], Awaitable[None] | None], int]
"""An event's name, its handling, and its size in bytes."""


class Dialect(NativeSocket):
    """A client's events are handled one at a time, in order, even by async methods."""

    games: ClassVar[Sequence[type[Game]]] = ()
    """Served along with this dialect, unless the server has games of these names."""
    native: ClassVar[bool] = False
    """Whether the native connect, requests and events work as well."""
    keeps_seat: ClassVar[bool] = False
    """Whether a seat waits for a dropped client, which must then sign in with its token."""
    packets: ClassVar[Mapping[bytes, Request]] = {}
    """A fast path: frequent packets, byte for byte, and what their handler would `tell`."""

    _handlers: ClassVar[dict[str, Handler]] = {}
    _hearers: ClassVar[dict[bytes, Hearer]] = {}

    def __init_subclass__(cls) -> None:
        cls._handlers, cls._hearers = handlers_of(cls), hearers_of(cls)

    @classmethod
    def application(cls, hall: Hall) -> Application:
        return {MAIN: partial(cls, hall, cls.share(hall))}

    @classmethod
    def share(cls, hall: Hall) -> Any:
        """Makes `common`, once for the port."""

    def __init__(self, hall: Hall, common: Any) -> None:
        super().__init__(hall)
        self.common = common
        self.credentials: Credentials | None = None
        """What the client showed as it connected, until it is signed in."""
        self._frames: list[bytes] | None = None
        """Not None while the hall delivers, when it must not be called."""
        self._answer: asyncio.Future[Any] | None = None
        self._jobs: deque[_Job] | None = None
        self._task: asyncio.Task[Any] | None = None

    async def connected(self) -> None:
        """Comes before any event. A Refusal from it ends the connection."""

    def disconnected(self) -> None:
        """The client is gone. Without `keeps_seat`, its seat is given up next."""

    def refused(self, event: str, why: Refusal) -> None:
        """An event could not be read, was past a limit, or was refused by the hall."""
        self.emit("refused", Refused(event, why.code, why.message))

    @property
    def player(self) -> Person | None:
        return self.connection.person if self.connection and self.connection.token else None

    async def sign_in(self, auth: Auth) -> Person:
        """Makes the client a player, as a native connect with this `auth` does."""
        if self.connection is not None:
            raise Refusal("bad_request", "You are signed in already.")
        self._answer = answer = asyncio.get_running_loop().create_future()
        self.connection = connection = self.hall.connect(
            self, auth, self.link.address, self.credentials
        )
        try:
            await answer
        except Refusal:
            self.connection = None
            raise
        self.credentials = None
        return connection.person

    async def ask(self, request: Request) -> dict[str, Any]:
        """Returns the ack, after all that the request caused has been heard, or raises."""
        if self.connection is None:
            raise _unknown()
        self._answer = answer = asyncio.get_running_loop().create_future()
        self.connection.request(request, _OWN)
        ack: dict[str, Any] = msgspec.json.decode(await answer)
        if not ack["ok"]:
            raise Refusal(ack["error"], ack["message"])
        return ack

    def tell(self, request: Request) -> None:
        """Sends a request without waiting. A refusal goes to `refused`, under its native name."""
        if self._frames is not None:
            asyncio.get_running_loop().call_soon(self.tell, request)
        elif self.connection is not None:
            self.connection.request(request, b"")
        else:
            self.refused(NAMES[type(request)], _unknown())

    def act(self, action: str, **args: object) -> None:
        self.tell(Act(action, Raw(msgspec.json.encode(args))))

    async def join(self, code: str, game: str) -> dict[str, Any]:
        """As `ask(Join(code))`, but a room of any other game counts as unknown."""
        hall, code = self.hall, fold(code)
        if self.connection is None:
            raise _unknown()
        hall.doors.wrong_codes.check(self.connection.address)
        found = await hall.clerk.query(directory.by_codes, [code]) if code.isalnum() else {}
        if code not in found or found[code].game != game:
            raise hall.doors.no_such_room(self.connection, code)
        return await self.ask(Join(code))

    def emit(self, name: str, *values: object, attachments: Sequence[bytes] = ()) -> None:
        self.write(frames(EVENT, MAIN, b"", (name, *values), attachments))

    def write(self, frame: bytes) -> None:
        """Sends an event that was built with `frame`, perhaps once for many clients."""
        if self._frames is not None:
            self._frames.append(frame)
        elif self._session is not None:
            self.link.write(frame)

    def close(self) -> None:
        if self._frames is None:
            super().close()
        else:
            asyncio.get_running_loop().call_soon(self.close)

    def on_connect(self, auth: bytes, peer: Peer) -> None:
        if self.native:
            super().on_connect(auth, peer)
            return
        try:
            self.credentials = Credentials(msgspec.json.decode(auth), peer.headers, peer.address)
        except msgspec.DecodeError as error:
            raise Refusal("bad_request", f"Bad `auth`: {str(error)[:200]}") from None
        super().accept()
        self._queue("connect", self._greet)

    def accept(self) -> None:
        if self.native:
            super().accept()
            self._queue("connect", self._greet)
        else:
            self._resolve(None)

    def reject(self, why: Refusal) -> None:
        if self._answer is None:
            super().reject(why)
        elif not self._answer.done():
            self._answer.set_exception(why)

    def _resolve(self, result: bytes | None) -> None:
        if self._answer is not None and not self._answer.done():
            self._answer.set_result(result)

    async def _greet(self) -> None:
        try:
            await self.connected()
        except Exception as error:
            self.refused("connect", as_refusal(error))
            self.close()

    def shortcut(self, packet: bytes) -> bool:
        if self._jobs is not None or self.connection is None:
            return False
        request = self.packets.get(packet)
        if request is None:
            return self.native and super().shortcut(packet)
        if type(request) is Act:
            self.connection.act(request, b"")
        else:
            self.connection.request(request, b"")
        return True

    def on_event(
        self, name: str, arguments: list[Raw], reply: bytes, attachments: Sequence[bytes]
    ) -> None:
        handler = self._handlers.get(name)
        if handler is None:
            if self.native:
                super().on_event(name, arguments, reply, attachments)
        elif handler.waits or self._jobs is not None:
            size = sum(map(len, arguments))
            self._queue(name, lambda: handler.method(self, *handler.decode(name, arguments)), size)
        else:
            handler.method(self, *handler.decode(name, arguments))

    def _queue(self, name: str, work: Callable[[], Awaitable[None] | None], size: int = 0) -> None:
        if self._jobs is None:
            self._jobs = deque()
            self.hall.spawn(self._work(self._jobs))
        limits = self.hall.settings
        waiting = size + sum(job[2] for job in self._jobs)
        if len(self._jobs) >= limits.message_burst or waiting > limits.unsent_bytes:
            raise Refusal("busy", "Too many events are waiting.")
        self._jobs.append((name, work, size))

    async def _work(self, jobs: deque[_Job]) -> None:
        self._task = asyncio.current_task()
        while jobs and self._session is not None:
            name, work, _ = jobs.popleft()
            try:
                if (pending := work()) is not None:
                    await pending
            except Exception as error:
                self.on_refused(name, b"", as_refusal(error))
        self._jobs = self._task = None

    def on_refused(self, name: str, reply: bytes, why: Refusal) -> None:
        if self.connection is None:
            self.refused(name, why)
        else:
            self.connection.refuse(name, reply if self.native else b"", why)

    def on_disconnect(self) -> None:
        if self._task is not None:
            self._task.cancel()
        try:
            self.disconnected()
            if not self.keeps_seat and self.connection and self.connection.venue:
                self.connection.venue.vacate(self.connection)
        finally:
            super().on_disconnect()

    def deliver(self, messages: list[Message], /) -> None:
        hearers = self._hearers
        self._frames = due = []
        try:
            for message in messages:
                if self.native and message.reply != _OWN:
                    due.append(message.frame or message_frame(message))
                if hear := hearers.get(message.name):
                    hear(self, message.data)
                elif message.reply == _OWN:
                    self._resolve(message.data)
                elif message.name == b"refused" and not self.native:
                    no = _decode_refused(message.data)
                    self.refused(no.request, Refusal(no.error, no.message))
        except Exception as error:
            self.link.fail(error)
        self._frames = None
        if due and self._session is not None:
            self.link.write(b"".join(due))


def _unknown() -> Refusal:
    return Refusal("not_seated", "Give your name first.")
