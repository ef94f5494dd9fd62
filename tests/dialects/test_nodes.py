"""Dialect players on different nodes of a cluster."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from tests.support.clients import PATIENCE, Client
from tests.support.server import Server
from tests.support.services import Postgres, Redis

PORTS = [part for name in ("tictactoe", "rps", "arena") for part in ("--dialect", f"{name}=0")]


@pytest.fixture(scope="module")
def nodes():
    with Postgres() as postgres, Redis() as redis:
        options = "--store", postgres.database(), "--redis", redis.url, "--lease-seconds", 60
        with Server(*options, *PORTS) as first, Server(*options, *PORTS) as second:
            asyncio.run(acquainted(first, second))
            yield first, second


async def acquainted(first, second):
    async with Client(first.url, {}) as one, Client(second.url, {}) as two:
        async with asyncio.timeout(PATIENCE):
            while [(await each.call("lobby"))["online"] for each in (one, two)] != [2, 2]:
                await asyncio.sleep(0.05)


async def on_each(stack, nodes, dialect):
    return [await stack.enter_async_context(Client(node.dialects[dialect])) for node in nodes]


@pytest.mark.parametrize("order", [1, -1])
async def test_tictactoe_is_paired_played_replayed_and_resigned(nodes, order):
    async with AsyncExitStack() as stack:
        x, o = players = await on_each(stack, nodes[::order], "tictactoe")
        for number, player in enumerate(players):
            await player.emit("enter", f"P{number}{order}")
            await player.next("info")
        for _ in range(2):
            for player in players:
                await player.next("progress", (".|" * 9).__eq__)
            for turn, key in enumerate("14253"):
                await players[turn % 2].emit("move", key)
                for player in players:
                    await player.next("progress")
            assert (await x.next("over"), await o.next("over")) == ("U Won!", "U Lost!")
            for player in players:
                await player.emit("replayConfirm", True)
        await o.close()
        await x.next("info", "The other player has resigned".__eq__)


async def test_rps_is_joined_by_code(nodes):
    async with AsyncExitStack() as stack:
        ann, bob = await on_each(stack, nodes, "rps")
        await ann.emit("createGame", {"name": "Ann"})
        await bob.emit("joinGame", {"name": "Bob", **await ann.next("newGame")})
        await bob.next("player1Joined")
        await ann.emit("choice1", {"choice": "Rock"})
        await bob.emit("choice2", {"choice": "Paper"})
        assert await ann.next("result") == await bob.next("result") == {"winner": False}


async def test_an_arena_square_appears_on_either_node(nodes):
    async with AsyncExitStack() as stack:
        for node in nodes:
            client = await stack.enter_async_context(Client(node.dialects["arena"]))
            own = (await client.next("create"))["id"]
            assert own in [square["id"] for square in await client.next("gamedata")]
