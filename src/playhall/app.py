"""Playhall as an ASGI app, to run alone or to mount in your own."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import msgspec
from starlette.routing import BaseRoute, Router
from starlette.types import Receive, Scope, Send

from playhall.bus import Bus, BusError
from playhall.dialects import Dialect
from playhall.game import Game
from playhall.hall.cluster.cluster import node_name
from playhall.hall.hall import Hall
from playhall.hall.hooks import Credentials, Hooks, Member, Report, User
from playhall.hall.settings import Settings
from playhall.protocol.errors import Refusal
from playhall.server.access import LOOPBACK, Access
from playhall.server.endpoint import Endpoint
from playhall.server.lag import Lag
from playhall.server.native import native
from playhall.server.port import Port
from playhall.server.routes import api, health, operations, pages
from playhall.server.sockets import Application, Sockets
from playhall.store import Store, StoreError

__all__ = ["Credentials", "Entrance", "Member", "Playhall", "Refusal", "Report", "Settings", "User"]

Routes = Callable[[Hall], Sequence[BaseRoute]]

_NOT_RUNNING = (
    "This Playhall is not running. A mounted app gets no lifespan of its own, so put "
    "`async with hall.running(): yield` in your app's lifespan."
)


class Entrance:
    """A way into a hall: an ASGI app that speaks one Socket.IO protocol, and serves its pages."""

    def __init__(
        self,
        application: Callable[[Hall], Application],
        routes: Iterable[Routes] = (),
        static: str | Path | None = None,
    ) -> None:
        self.application = application
        self.routes = list(routes)
        self.static = static
        self._port: Port | None = None

    @property
    def port(self) -> Port:
        if self._port is None:
            raise RuntimeError(_NOT_RUNNING)
        return self._port

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.port(scope, receive, send)

    @contextmanager
    def _open(
        self, hall: Hall, settings: Settings, access: Access, lag: Lag | None
    ) -> Iterator[None]:
        endpoint = Endpoint(partial(Sockets, self.application(hall)), settings, access, lag)
        routes = [route for make in self.routes for route in make(hall)]
        self._port = Port(endpoint, routes, Path(self.static) if self.static else None)
        try:
            with endpoint.running():
                yield
        finally:
            self._port = None


class Playhall:
    """Opens nothing until it runs, and until then its attributes may be changed."""

    def __init__(
        self,
        games: type[Game] | Iterable[type[Game]],
        store: str = "sqlite:///playhall.db",
        settings: Settings | None = None,
        *,
        redis: str | None = None,
        authenticate: Callable[[Credentials], Awaitable[User | None]] | None = None,
        load_player: Callable[[Member, str], Awaitable[Any]] | None = None,
        on_result: Callable[[Report], Awaitable[None]] | None = None,
        resources: Any = None,
        origins: Iterable[str] = (),
        trusted_proxies: Iterable[str] = LOOPBACK,
        static: str | Path | None = None,
        admin_secret: str | None = None,
        metrics_secret: str | None = None,
    ) -> None:
        self.games = [games] if isinstance(games, type) else list(games)
        self.store = store
        self.settings = settings or Settings()
        self.redis = redis
        self.hooks = Hooks(
            authenticate=authenticate,
            load_player=load_player,
            on_result=on_result,
            resources=resources,
        )
        self.origins = _listed(origins)
        self.trusted_proxies = _listed(trusted_proxies)
        self.admin_secret = admin_secret
        self.metrics_secret = metrics_secret
        self.lag: Lag | None = None
        routes: list[Routes] = [health.routes, self._operations, api.routes, pages.routes]
        self.main = Entrance(native, routes, static)
        self._entrances = [self.main]
        self._hall: Hall | None = None

    @property
    def hall(self) -> Hall:
        if self._hall is None:
            raise RuntimeError(_NOT_RUNNING)
        return self._hall

    def dialect(
        self,
        application: type[Dialect] | Callable[[Hall], Application],
        static: str | Path | None = None,
    ) -> Entrance:
        """An ASGI app that speaks another Socket.IO protocol, with the same rooms and limits."""
        if self._hall:
            raise RuntimeError("Add dialects before the hall runs.")
        if isinstance(application, type):
            dialect = cast(type[Dialect], application)
            served = {game.name for game in self.games}
            self.games += [game for game in dialect.games if game.name not in served]
            application = dialect.application
        self._entrances.append(Entrance(application, static=static))
        return self._entrances[-1]

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Playhall"]:
        """Opens the store and resumes its rooms. On the way out, saves them all."""
        if self._hall:
            raise RuntimeError("This Playhall is running already.")
        # A Struct's constructor does not check its bounds.
        settings = msgspec.convert(msgspec.structs.asdict(self.settings), Settings)
        access = Access(self.origins, self.trusted_proxies)
        hall = self._build(settings)
        with ExitStack() as links:
            async with hall.running():
                for entrance in self._entrances:
                    links.enter_context(entrance._open(hall, settings, access, self.lag))
                self._hall = hall
                try:
                    yield self
                finally:
                    # Links outlive the hall: its last acks get out, and it sees nobody drop.
                    self._hall = None
                    for entrance in self._entrances:
                        entrance.port.endpoint.deafen()

    async def create_room(
        self, game: str | type[Game], options: object = None, private: bool = True
    ) -> str:
        """Opens an empty room, and returns its code. Raises a Refusal as `create` would."""
        name = game if isinstance(game, str) else game.name
        return await self.hall.create_room(name, options, private)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await Router(lifespan=self._lifespan).lifespan(scope, receive, send)
        else:
            await self.main(scope, receive, send)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with self.running():
            yield

    def _operations(self, hall: Hall) -> list[BaseRoute]:
        def links() -> int:
            return sum(len(entrance.port.endpoint.links) for entrance in self._entrances)

        return operations.routes(hall, links, self.admin_secret, self.metrics_secret)

    def _build(self, settings: Settings) -> Hall:
        store = Store(
            self.store,
            replay_days=settings.replay_days,
            token_days=settings.token_days,
            lease_seconds=settings.lease_seconds,
            node=node_name() if self.redis else None,
        )
        for folder in (entrance.static for entrance in self._entrances):
            file = Path(store.backend.name)
            if folder and file.is_absolute() and file.is_relative_to(Path(folder).resolve()):
                raise StoreError(f"Anyone could download the store from {folder}: move it out.")
        return Hall(self.games, store, settings, self.hooks, bus=self._bus(store))

    def _bus(self, store: Store) -> Bus | None:
        if not self.redis:
            return None
        if store.backend.dialect.name == "sqlite":
            raise BusError("Several nodes need PostgreSQL: add --store postgresql://...")
        try:
            from playhall.bus.redis import RedisBus
        except ImportError:
            raise BusError("Redis needs its driver: install Playhall's `cluster` extra.") from None
        return RedisBus(self.redis, patience=store.lease_seconds / 2)


def _listed(texts: Iterable[str]) -> list[str]:
    """One string is one item, not its letters."""
    return [texts] if isinstance(texts, str) else list(texts)
