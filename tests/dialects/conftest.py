"""A hall, or a cluster, with one dialect beside the native protocol, each on a real port."""

import asyncio
import itertools
import logging
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from playhall.app import Playhall, Settings
from playhall.dialects import DIALECTS
from playhall.games import GAMES
from playhall.server.listener import listen, serving
from tests.support.clients import PATIENCE, TRANSPORTS, Client
from tests.support.links import open_link
from tests.support.services import Postgres, Redis


class Ports:
    """Its clients take turns among the nodes, and are closed with it."""

    def __init__(self, stack, transport):
        self.halls, self._urls = [], []
        self._stack, self._transport = stack, transport
        self._turns = itertools.count()
        self._main = self._native_url = None

    async def add(self, playhall, dialect):
        entrance = playhall.dialect(dialect)
        await self._stack.enter_async_context(playhall.running())
        self.halls.append(playhall.hall)
        self._urls.append(await self.serve(entrance))
        self._main = playhall.main

    @property
    def hall(self):
        (hall,) = self.halls
        return hall

    @property
    def rooms(self):
        return {code: live for hall in self.halls for code, live in hall.owner.rooms.items()}

    @property
    def url(self):
        return self._urls[next(self._turns) % len(self._urls)]

    async def serve(self, entrance):
        listener = listen("127.0.0.1", 0)
        await self._stack.enter_async_context(serving(entrance, entrance.port.endpoint, listener))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    async def client(self, auth=None, **options):
        client = Client(self.url, auth, self._transport, **options)
        return await self._stack.enter_async_context(client)

    def link(self, headers=None):
        return open_link(self.url, self._transport, headers)

    async def native(self, name):
        self._native_url = self._native_url or await self.serve(self._main)
        client = await self._stack.enter_async_context(Client(self._native_url, {"name": name}))
        await client.next("welcome")
        return client

    async def agreed(self):
        """Waits until each node has heard all that the others have to tell."""
        posts = {hall.store.node: hall.cluster.post for hall in self.halls if hall.cluster}

        def heard(sender, receiver):
            out, into = posts[sender].peers.get(receiver), posts[receiver].peers.get(sender)
            return out and into and into.up and not out.notes and out.sent == into.received

        await self.until(
            lambda: (
                not any(hall.cluster and hall.owner.changed for hall in self.halls)
                and all(itertools.starmap(heard, itertools.permutations(posts, 2)))
            )
        )

    async def until(self, condition):
        """Waits for something of which no client is told."""
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.01)


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture(scope="session")
def services():
    with Postgres() as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture
def node_count():
    return 1


@pytest.fixture
def speaking(request, tmp_path, transport, node_count, caplog):
    """`async with speaking("rps") as ports:`. The test fails if the server logs an error."""
    store, bus = f"sqlite:///{tmp_path}/hall.db", None
    if node_count > 1:
        postgres, redis = request.getfixturevalue("services")
        store, bus = postgres.database(), redis.url

    @asynccontextmanager
    async def open_ports(dialect, games=GAMES, hooks=None, **settings):
        chosen = Settings(lease_seconds=20, **settings)
        async with AsyncExitStack() as stack:
            ports = Ports(stack, transport)
            for _ in range(node_count):
                playhall = Playhall(games, store, chosen, redis=bus, **hooks or {})
                await ports.add(playhall, DIALECTS.get(dialect, dialect))
            await ports.agreed()
            yield ports
        errors = [r for r in caplog.records if r.levelno >= logging.ERROR]
        assert not [r for r in errors if r.name.startswith("playhall")]

    return open_ports
