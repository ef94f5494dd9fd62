"""Every dialect has the hall's limits: nothing is refused just below them, and nobody is harmed."""

import itertools
import json
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

import aiohttp
import pytest

from playhall.dialects import DIALECTS
from tests.support.links import Closed, open_link
from tests.support.server import Server

pytestmark = pytest.mark.parametrize("dialect", DIALECTS)

PROBES = {
    "lobby": ("add user", "refused"),
    "rps": ("createGame", "refused"),
    "characters": ("CharacterChange", "refused"),
    "tictactoe": ("enter", "info"),
    "arena": ("requestmove", "refused"),
}
"""An event that is refused for a list as its argument, and the event that says so."""
ADDRESSES = (f"203.0.113.{number}" for number in itertools.count(1))


@pytest.fixture(scope="module", params=["served", "mounted"])
def server(request):
    limits = ["--message-rate", 1, "--message-burst", 20, "--address-connections", 3]
    served = Server(*limits, *(f"--dialect={name}=0" for name in DIALECTS))
    mounted = Server(command=[Path(__file__).with_name("mounted.py")])
    with served if request.param == "served" else mounted as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def linked(server, dialect, transport):
    with server.capped():
        yield partial(open_link, server.dialects[dialect], transport)


def probe(dialect, argument="[]"):
    return f"42[{json.dumps(PROBES[dialect][0])},{argument}]"


async def answer(link, dialect, argument="[]"):
    await link.send(probe(dialect, argument))
    return json.dumps(await link.event(PROBES[dialect][1]))


async def test_the_size_of_a_message(linked, dialect):
    async with linked() as link, linked() as other:
        for each in (link, other):
            await each.send("40")
        padding = 65536 - len(probe(dialect, '[""]'))
        assert "got `array`" in await answer(link, dialect, f'["{"x" * padding}"]')
        with suppress(Closed, OSError, aiohttp.ClientError):
            await link.send(probe(dialect, f'["{"x" * 1_000_000}"]'))
        await link.ending()
        assert "got `array`" in await answer(other, dialect)


async def test_the_depth_and_numbers_of_a_message(linked, dialect):
    async with linked() as link:
        await link.send("40")
        assert "got `array`" in await answer(link, dialect, "[" * 32 + "]" * 32)
        assert "32" in await answer(link, dialect, "[" * 20_000 + "]" * 20_000)
        for number in ("NaN", "1e999"):
            assert "got `array`" not in await answer(link, dialect, f"[{number}]")
        assert "got `array`" in await answer(link, dialect)


async def test_the_rate_of_messages(linked, dialect):
    async with linked() as link, linked() as other:
        for each in (link, other):
            await each.send("40")
        await link.send(*[probe(dialect)] * 19)
        for _ in range(19):
            assert "got `array`" in json.dumps(await link.event(PROBES[dialect][1]))
        with suppress(Closed, OSError):
            await link.send(*[probe(dialect)] * 2000)
        packets, closed = await link.ending()
        assert "At most 1 messages a second" in f"{packets} {closed.reason}" or closed.code == 400
        assert "got `array`" in await answer(other, dialect)


async def test_the_connections_of_an_address(linked):
    school = {"X-Forwarded-For": next(ADDRESSES)}
    async with AsyncExitStack() as stack:
        for headers in (school, school, school, None):
            await stack.enter_async_context(linked(headers))
        with pytest.raises(Closed, match="429"):
            await stack.enter_async_context(linked(school))


async def test_unknown_and_native_events_do_nothing(speaking, dialect):
    async with speaking(dialect) as ports, ports.link() as link:
        await link.send("40", '42["create",{"game":"rps"}]', '42["__init__"]', '42["close"]')
        while "got `array`" not in await answer(link, dialect):
            pass
        games = {live.game for live in ports.hall.owner.rooms.values()}
        assert ("rps" in games) == (dialect == "characters")
