"""A hall with one dialect beside the native protocol, each on a real port."""

import asyncio
import logging
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from playhall.app import Playhall, Settings
from playhall.dialects import DIALECTS
from playhall.games import GAMES
from playhall.server.listener import listen, serving
from tests.support.clients import PATIENCE, TRANSPORTS, Client
from tests.support.links import open_link


class Ports:
    """Its clients are closed with it."""

    def __init__(self, stack, playhall, transport):
        self.hall = playhall.hall
        self._stack, self._main, self._transport = stack, playhall.main, transport
        self.url = self._native_url = None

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

    async def until(self, condition):
        """Waits for something of which no client is told."""
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.01)


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture
def speaking(tmp_path, transport, caplog):
    """`async with speaking("rps") as ports:`. The test fails if the server logs an error."""

    @asynccontextmanager
    async def open_ports(dialect, games=GAMES, hooks=None, **settings):
        store = f"sqlite:///{tmp_path}/hall.db"
        playhall = Playhall(games, store, Settings(**settings), **hooks or {})
        entrance = playhall.dialect(DIALECTS.get(dialect, dialect))
        async with playhall.running(), AsyncExitStack() as stack:
            ports = Ports(stack, playhall, transport)
            ports.url = await ports.serve(entrance)
            yield ports
        errors = [r for r in caplog.records if r.levelno >= logging.ERROR]
        assert not [r for r in errors if r.name.startswith("playhall")]

    return open_ports
