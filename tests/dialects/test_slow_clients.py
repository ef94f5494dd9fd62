"""A client that stops reading costs bounded memory, in every dialect, and harms nobody else."""

import asyncio
import socket
from contextlib import suppress

import aiohttp
import pytest

from playhall.dialects import DIALECTS
from tests.dialects.test_limits import PROBES, answer, probe
from tests.support.links import Closed

LIMIT = 65536
UNHURRIED = {"unsent_bytes": LIMIT, "message_rate": 10**6, "message_burst": 10**6}
ENTRIES = {
    "lobby": (["40", '42["add user","Slow"]', '42["makeGame"]'], "gameCreated"),
    "rps": (["40", '42["createGame",{"name":"Slow"}]'], "newGame"),
    "characters": (["40", '42["create",{"game":"brawl"}]'], "RoomUpdated"),
    "tictactoe": (["40", '42["enter","Slow"]'], "info"),
    "arena": (["40"], "create"),
}
"""How a client becomes a player, and the event that says it has."""


async def enter(ports, link, dialect):
    """Returns the server's end of the link, whose socket then buffers little."""
    packets, event = ENTRIES[dialect]
    await link.send(*packets)
    await link.event(event)
    own = [*ports.hall.gateway.connections.values()][-1].outlet.link
    if hasattr(link, "socket"):
        link.socket.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    return own


async def pile_up(own, send, rounds):
    """Sends until the link is cut, which must be at the limit."""
    most = 0
    for _ in range(rounds):
        with suppress(Closed, aiohttp.ClientError, ConnectionError):
            await send()
        await asyncio.sleep(0)
        if own.closed:
            break
        most = max(most, own.transport.unsent())
    assert own.closed
    assert LIMIT / 2 < most < 2 * LIMIT


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_client_is_cut_past_the_limit_and_not_before(speaking, dialect):
    async with speaking(dialect, **UNHURRIED) as ports, ports.link() as link, ports.link() as other:
        own = await enter(ports, link, dialect)
        (player,) = ports.hall.gateway.connections
        await link.send(*[probe(dialect)] * 200)
        await other.send("40")
        for _ in range(200):
            await link.event(PROBES[dialect][1])

        await pile_up(own, lambda: link.send(*[probe(dialect)] * 50), 600)
        assert "got `array`" in await answer(other, dialect)
        await ports.until(lambda: player not in ports.hall.gateway.connections)
        assert (player in ports.hall.owner.seats) == DIALECTS[dialect].keeps_seat


async def test_the_chat_of_others_cuts_only_the_one_who_does_not_read(speaking):
    async with (
        speaking("lobby", chat_rate=10**6, chat_length=8000, **UNHURRIED) as ports,
        ports.link() as link,
    ):
        own = await enter(ports, link, "lobby")
        speaker, reader = await ports.client(), await ports.client()
        await speaker.emit("add user", "Ann")

        async def chat():
            await speaker.emit("new message", "x" * 8000)
            await reader.next("new message")

        await pile_up(own, chat, 600)
        assert (await reader.next("user left"))["username"] == "Slow"
        await chat()


@pytest.mark.parametrize("transport", ["polling"])
async def test_an_arena_client_that_is_behind_skips_frames(speaking):
    async with speaking("arena") as ports, ports.link() as link:
        own, reader = await enter(ports, link, "arena"), await ports.client()
        await ports.until(lambda: own.congested)
        behind, frames = own.transport.unsent(), len(reader.all("gamedata"))
        await reader.until(lambda: len(reader.all("gamedata")) > frames + 20)
        assert (own.closed, own.transport.unsent()) == (False, behind)
        for _ in range(40):
            await link.event("gamedata")
