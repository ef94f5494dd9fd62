"""The Python client over long-polling, through a proxy that breaks responses off."""

import asyncio
from functools import partial

import pytest

from playhall.client import Client, Status
from tests.support.relay import relay
from tests.support.server import Server


async def cutting(marks, chunks):
    """Hangs up just before it would pass on the first of `marks`, and takes that off the list."""
    async for data in chunks:
        if marks and marks[0] in data:
            yield data.partition(marks.pop(0))[0]
            return
        yield data


@pytest.mark.parametrize(
    "cuts", [[b"snip"], [b"HTTP/1.1"], [b"snip", b'"pingInterval"'], [b"snip", b'40{"sid"']]
)
async def test_it_comes_back_after_a_response_that_ends_early(cuts):
    marks, links = [], []
    with Server() as server:
        async with (
            relay(server.port, back=partial(cutting, marks)) as port,
            Client(f"127.0.0.1:{port}", name="Ann", transports=["polling"]) as ann,
            Client(server.url, name="Bob") as bob,
        ):
            await bob.join(await ann.create("rps", {"wins": 1}))
            ann.on(Status, lambda status: links.append(status.link))
            marks += cuts
            await bob.say("snip")
            async with asyncio.timeout(10):
                await ann.until(lambda: links == ["reconnecting", "online"])
            assert not marks
            await ann.act("throw", hand="paper")
            await bob.act("throw", hand="rock")
            assert bob.result.winners == [ann.seat]
