"""The Python client over long-polling, through a proxy that breaks responses off."""

import asyncio
from contextlib import asynccontextmanager, closing, suppress

import pytest

from playhall.client import Client, Status
from tests.support.server import Server


@asynccontextmanager
async def cutting(port, marks):
    """Hangs up just before it would pass on the first of `marks`, and takes that off the list."""

    async def pump(reader, writer, marks):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                if marks and marks[0] in data:
                    writer.write(data.partition(marks.pop(0))[0])
                    return
                writer.write(data)

    async def relay(near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(
            pump(near_reader, far_writer, []), pump(far_reader, near_writer, marks)
        )

    with closing(await asyncio.start_server(relay, "127.0.0.1", 0)) as proxy:
        yield f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"


@pytest.mark.parametrize(
    "cuts", [[b"snip"], [b"HTTP/1.1"], [b"snip", b'"pingInterval"'], [b"snip", b'40{"sid"']]
)
async def test_it_comes_back_after_a_response_that_ends_early(cuts):
    marks, links = [], []
    with Server() as server:
        async with (
            cutting(server.port, marks) as url,
            Client(url, name="Ann", transports=["polling"]) as ann,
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
