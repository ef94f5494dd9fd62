"""A whole hall: its games, its connections and its rooms, on one store."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from typing import Any, TypeVar

import msgspec

from playhall.bus import Bus
from playhall.engine.rules import Rules
from playhall.game import Game, GameError
from playhall.hall import desks
from playhall.hall.cluster.cluster import Cluster
from playhall.hall.connection import Connection
from playhall.hall.doors import Doors
from playhall.hall.gateway import Gateway
from playhall.hall.hooks import Credentials, Hooks
from playhall.hall.matchmaking.orders import Pairing
from playhall.hall.outlet import Outlet
from playhall.hall.players.accounts import Accounts
from playhall.hall.rooms.committer import Committer
from playhall.hall.rooms.owner import Owner
from playhall.hall.settings import Settings
from playhall.hall.tenure import Tenure
from playhall.hall.venue import Answer
from playhall.protocol.errors import Refusal
from playhall.protocol.requests import Auth, Ping, Request
from playhall.store import Clerk, Store, StoreError
from playhall.store.batch import StoredRoom

log = logging.getLogger("playhall")

R = TypeVar("R", bound=Request)
T = TypeVar("T")

STOP_SECONDS = 5.0
"""How long a stopping hall waits for a store that does not answer."""


class Hall:
    """Its parts exist only inside `running`.

    With a `bus`, it is one node of a cluster, and its store needs a `node` name of its own.
    With `inline`, nothing leaves the loop's thread, so a test can run it in virtual time.
    """

    def __init__(
        self,
        games: Sequence[type[Game]],
        store: Store,
        settings: Settings | None = None,
        hooks: Hooks | None = None,
        *,
        bus: Bus | None = None,
        inline: bool = False,
        entropy: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        self.games = {rules.name: rules for rules in map(Rules, games)}
        if len(self.games) < len(games):
            raise GameError("Two games have the same name.")
        self.store = store
        self.settings = settings or Settings()
        self.hooks = hooks or Hooks()
        self.inline = inline
        self.bus = bus
        self.cluster: Cluster | None = None
        self.open = False
        self.handlers: dict[type[Request], Callable[[Connection, Any], Answer]] = {}
        self.on_paired: list[Callable[[Pairing], None]] = []
        """Told of each table that this node's matchmaker forms."""
        self._entropy = entropy
        self._tasks: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Hall"]:
        self.clerk = Clerk(self.store, inline=self.inline)
        self._threads = ThreadPoolExecutor(4, "playhall-bot")
        try:
            stored = await self.clerk.write(self.store.open)
            self._assemble()
            async with nullcontext() if self.cluster is None else self.cluster.running():
                self.recover(stored)
                self.spawn(self._tenure.run())
                self.every(1, self._tidy)
                self.open = True
                try:
                    yield self
                finally:
                    await self._stop()
        finally:
            await self._end_tasks()
            self._threads.shutdown(wait=False, cancel_futures=True)
            await self.clerk.write(self.store.close)
            self.clerk.close()

    def _assemble(self) -> None:
        self.owner = Owner(
            self.games, self.settings, self.hooks.resources, self._offload, self._entropy
        )
        self.outbox = self.owner.outbox
        self.committer = Committer(self.owner, self.clerk)
        self._tenure = Tenure(self)
        self.gateway = Gateway(self)
        self.cluster = None if self.bus is None else Cluster(self, self.bus)
        self.doors: Doors = Doors(self) if self.cluster is None else self.cluster.doors
        self.accounts = Accounts(self)
        self.handle(Ping, lambda connection, request: None)
        self.desks = desks.Desks(self)

    def recover(self, stored: list[StoredRoom]) -> None:
        (self.owner if self.cluster is None else self.cluster.succession).recover(stored)

    async def _stop(self) -> None:
        self.open = False
        self.owner.stop()
        settled = True
        try:
            async with asyncio.timeout(STOP_SECONDS):
                await self.committer.settled()
        except TimeoutError:
            log.error("Stopping without the store. Nobody has seen what it did not take.")
            settled = False
        if self.cluster is not None:
            self.cluster.host.hush()
        for room in list(self.owner.rooms.values()):
            room.abandon()
        await self._end_tasks()
        if self.cluster is not None and settled:
            await self.cluster.retire()

    async def _end_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def connect(
        self,
        outlet: Outlet,
        auth: Auth,
        address: str | None = None,
        credentials: Credentials | None = None,
    ) -> Connection:
        """The outlet hears `accept` or `reject`, perhaps before this returns."""
        return self.gateway.connect(outlet, auth, address, credentials)

    def rules(self, game: str) -> Rules:
        """The game that a player named, or a Refusal."""
        rules = self.games.get(game.strip().lower())
        if rules is None:
            known = ", ".join(self.games)
            raise Refusal("unknown_game", f"There is no game {game[:40]!r} here. Try: {known}.")
        return rules

    async def create_room(self, game: str, options: object = None, private: bool = True) -> str:
        """Opens an empty room, and returns its code once it is stored."""
        rules = self.rules(game)
        room = self.owner.open(rules, rules.options(msgspec.json.encode(options)), private)
        await self.committer.settled()
        if room.closed:
            raise Refusal("busy", "The room could not be stored. Try again.")
        return room.code

    def problems(self) -> list[str]:
        """Why this node cannot take players now. Empty when it can."""
        if not self.open:
            return ["The hall is not running."]
        found = self._tenure.problem, self.committer.problem, self.cluster and self.cluster.problem
        return [problem for problem in found if problem]

    def handle(self, kind: type[R], handler: Callable[[Connection, R], Answer]) -> None:
        """Says who answers a kind of request.

        While an awaitable answer is pending, that connection's later requests wait.
        """
        self.handlers[kind] = handler

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs a task that ends with the hall at the latest."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A task of the hall failed: %s", error, exc_info=error)

    def every(self, seconds: float, work: Callable[[], Coroutine[Any, Any, None] | None]) -> None:
        """Repeats `work` while the hall runs, even after it fails."""

        async def repeat() -> None:
            while True:
                await asyncio.sleep(seconds)
                try:
                    if (pending := work()) is not None:
                        await pending
                except StoreError as error:
                    log.debug("Put off, as the store fails: %s", error)
                except Exception:
                    log.exception("A repeating task of the hall failed.")

        self.spawn(repeat())

    async def _tidy(self) -> None:
        await self.clerk.write(self.store.tidy)

    async def _offload(self, function: Callable[..., T], *args: Any) -> T:
        if self.inline:
            return function(*args)
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)
