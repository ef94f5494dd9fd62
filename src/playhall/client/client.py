"""A player's side of the protocol, which outlives any one connection."""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self, TypeVar, overload

import msgspec
from msgspec import Raw, Struct

from playhall.client.line import Disconnected, Line
from playhall.protocol import requests
from playhall.protocol.acks import Ack, Entered, Named, RoomPage
from playhall.protocol.delta import Decoder, Update
from playhall.protocol.errors import Refusal
from playhall.protocol.events import EVENTS, Goodbye, Left, Person, Result, Room, Welcome
from playhall.protocol.records import GameInfo

log = logging.getLogger("playhall.client")

A = TypeVar("A", bound=Ack)
E = TypeVar("E")
V = TypeVar("V")

LONGEST_PAUSE = 3.0
"""Between two tries to reconnect."""
BUSY_TRIES = 30
"""For a move, a second apart."""


class Status(Struct, frozen=True):
    """The link went up or down. After `closed`, the client does not try again."""

    link: Literal["online", "reconnecting", "closed"]
    why: str = ""


def _typed(payload: object, kind: type[E]) -> E:
    # Through JSON, as `msgspec.convert` cannot fill a Raw field.
    return msgspec.json.decode(msgspec.json.encode(payload), type=kind)


class Client:
    """`async with Client(url, name="Ann") as client:`, or with a `token`, or a login.

    A request that the server turns down raises a Refusal. While the link is down, requests wait.
    One that was under way raises Disconnected, except `act` and `queue`, which are sent again.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        sync: Literal["full", "delta"] = "delta",
        transports: Sequence[str] = ("websocket", "polling"),
        **auth: Any,
    ) -> None:
        self.url = url if "://" in url else f"http://{url}"
        self.player = Person("", "")
        self.token: str = auth.get("token") or ""
        self.room: Room | None = None
        self.update: Update | None = None
        """The latest view of the current match."""
        self.status = Status("reconnecting")
        self._auth = {**auth, "sync": sync}
        self._transports = list(transports)
        self._line: Line | None = None
        self._decoder = Decoder()
        self._listeners: defaultdict[type, list[Callable[[Any], object]]] = defaultdict(list)
        self._changed = asyncio.Event()
        self._last_id = 0
        self._told_of_room = False
        self._keeper: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def connect(self) -> None:
        """Raises Disconnected if there is no server. From then on it reconnects by itself."""
        await self._dial()
        self._keeper = asyncio.create_task(self._keep())

    async def close(self) -> None:
        """Hangs up. The seat is kept for the grace time: `leave` first to give it up."""
        self._end("The client was closed.")
        if self._keeper is not None:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        if self._line is not None:
            await self._line.close()

    async def _dial(self) -> None:
        for transport in self._transports:
            self._line = line = Line(self._receive)
            self._decoder, self._told_of_room = Decoder(), False
            try:
                await line.open(self.url, self._auth, [transport])
                # The room of a resumed seat comes before any answer.
                await line.call("ping", {})
                break
            except BaseException as error:
                await line.close()
                if transport == self._transports[-1] or not isinstance(error, Disconnected):
                    raise
        if self.room is not None and not self._told_of_room:
            self._note(Left(self.room.code, "timeout", "Your place in the room was not kept."))
        if self.status.link != "closed":
            self._note(Status("online"))

    async def _keep(self) -> None:
        while self._line is not None:
            await self._line.ended.wait()
            await self._line.close()
            if self.status.link == "closed":
                return
            self._note(Status("reconnecting"))
            pause = 0.1
            while self.status.link == "reconnecting":
                await asyncio.sleep(pause * random.uniform(0.5, 1))
                pause = min(pause * 2, LONGEST_PAUSE)
                try:
                    with suppress(Disconnected):
                        await self._dial()
                except Refusal as why:
                    if why.code not in ("busy", "rate_limited"):
                        self._end(why.message)

    def _end(self, why: str) -> None:
        if self.status.link != "closed":
            self._note(Status("closed", why))

    def _receive(self, name: str, payload: Any) -> None:
        if name == "delta":
            self._note(self._decoder.delta(payload))
        elif name == "state":
            self._note(self._decoder.state(payload))
        elif name in EVENTS:
            self._note(_typed(payload, EVENTS[name]))

    def _note(self, news: object) -> None:
        match news:
            case Update():
                self.update = news
            case Room():
                if self.room is None or self.room.match != news.match:
                    self.update = None
                self.room, self._told_of_room = news, True
                self._last_id = max(self._last_id, news.last_id)
            case Left():
                self.room = self.update = None
            case Status():
                self.status = news
            case Goodbye():
                self._end(news.message)
            case Welcome():
                self.player, self.token = news.player, news.token
                if self.token:
                    login = ("name", "username", "password")
                    self._auth = {k: v for k, v in self._auth.items() if k not in login}
                    self._auth["token"] = self.token
        for listener in self._listeners[type(news)].copy():
            try:
                listener(news)
            except Exception:
                log.exception("A listener for %s failed.", type(news).__name__)
        self._changed.set()
        self._changed.clear()

    def on(self, kind: type[E], listener: Callable[[E], object]) -> Callable[[], None]:
        """Listens for an event's Struct, `Update` or `Status`. Call the result to stop."""
        self._listeners[kind].append(listener)
        return lambda: self._listeners[kind].remove(listener)

    async def until(self, condition: Callable[[], object]) -> None:
        """Waits until `condition()` holds. Raises Disconnected if the client closes first."""
        while not condition():
            if self.status.link == "closed":
                raise Disconnected(self.status.why)
            await self._changed.wait()

    @property
    def seat(self) -> int | None:
        return None if self.room is None else self.room.you

    @property
    def options(self) -> dict[str, Any] | None:
        return None if self.room is None else msgspec.json.decode(self.room.options)

    @property
    def result(self) -> Result | None:
        return None if self.room is None else self.room.result

    @overload
    def views(self) -> AsyncIterator[Any]: ...
    @overload
    def views(self, kind: type[V]) -> AsyncIterator[V]: ...
    async def views(self, kind: Any = None) -> AsyncIterator[Any]:
        """Waits for a match, and yields its newest view for as long as there are moves to make."""
        await self._online()
        await self.until(lambda: self.room is not None and self.room.phase == "playing")
        assert self.room is not None
        match, seen = self.room.match, None

        def over() -> bool:
            room = self.room
            return room is None or room.match != match or room.phase != "playing"

        while True:
            await self.until(lambda: over() or self.update is not seen)  # noqa: B023
            if over():
                return
            seen = self.update
            if seen is not None and not seen.over:
                yield seen.view if kind is None else msgspec.convert(seen.view, kind, str_keys=True)

    async def _online(self) -> Line:
        if self._line is None:
            raise Disconnected("Connect first, as in `async with Client(...) as client:`.")
        await self.until(
            lambda: self.status.link == "online" and self._line and not self._line.ended.is_set()
        )
        assert self._line is not None
        return self._line

    @overload
    async def request(self, request: requests.Request) -> Ack: ...
    @overload
    async def request(self, request: requests.Request, answer: type[A]) -> A: ...
    async def request(self, request: requests.Request, answer: type[Ack] = Ack) -> Ack:
        """Sends any request, and reads its ack as `answer`."""
        line = await self._online()
        ack = await line.call(requests.NAMES[type(request)], _typed(request, dict[str, Any]))
        if not ack["ok"]:
            raise Refusal(ack["error"], ack["message"])
        if isinstance(request, requests.Rename | requests.Register):
            self.player = _typed(ack, Named).player
        return _typed(ack, answer)

    async def act(self, action: str, /, **args: Any) -> None:
        """Makes a move exactly once, however often the link drops meanwhile."""
        await self._online()
        self._last_id += 1
        act = requests.Act(action, Raw(msgspec.json.encode(args)), number := self._last_id)
        before, tries = self.room, 0
        while True:
            try:
                with suppress(Disconnected):
                    await self.request(act)
                    return
            except Refusal as why:
                # After a later move, this id would pass for a duplicate though it was never made.
                if why.code != "busy" or number < self._last_id or tries == BUSY_TRIES:
                    raise
                tries += 1
                await asyncio.sleep(1)
            await self._online()
            room = self.room
            if room is not None and before is not None and room.code == before.code:
                if room.last_id >= number:
                    return
                if room.match == before.match:
                    continue
            raise Refusal("wrong_phase", "The match ended while the link was down.")

    async def create(
        self, game: str, options: object = None, *, private: bool = False, screen: bool = False
    ) -> str:
        """Opens a room, and returns its code."""
        request = requests.Create(game, Raw(msgspec.json.encode(options or {})), private, screen)
        return (await self.request(request, Entered)).code

    async def join(self, code: str, *, spectate: bool = False) -> int | None:
        """Returns the seat."""
        return (await self.request(requests.Join(code, spectate), Entered)).seat

    async def queue(self, game: str, *, ranked: bool = False) -> None:
        """Returns once in a room. The ticket is renewed after a reconnect."""
        before = None if self.room is None else self.room.code

        def placed() -> bool:
            return self.room is not None and self.room.code != before

        while not placed():
            line = await self._online()
            with suppress(Disconnected):
                if not placed():
                    await self.request(requests.Queue(game, ranked))
            await self.until(lambda: placed() or line.ended.is_set())  # noqa: B023

    async def games(self) -> list[GameInfo]:
        line = await self._online()
        return msgspec.json.decode(await line.get(self.url, "api/games"), type=list[GameInfo])

    async def rooms(self, game: str | None = None, after: str | None = None) -> RoomPage:
        return await self.request(requests.Rooms(game, after), RoomPage)

    async def pick(self, character: str) -> None:
        await self.request(requests.Pick(character))

    async def ready(self) -> None:
        await self.request(requests.Ready())

    async def start(self) -> None:
        await self.request(requests.Start())

    async def add_bot(self) -> None:
        await self.request(requests.AddBot())

    async def rematch(self, accept: bool = True) -> None:
        await self.request(requests.Rematch(accept))

    async def say(self, text: str) -> None:
        await self.request(requests.Say(text))

    async def leave(self) -> None:
        await self.request(requests.Leave())
