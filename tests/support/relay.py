"""A TCP relay on loopback, where a test can hold up or break off what passes."""

import asyncio
from contextlib import asynccontextmanager, closing, suppress


async def _chunks(reader):
    while data := await reader.read(65536):
        yield data


async def _carry(chunks, writer):
    with closing(writer), suppress(OSError):
        async for data in chunks:
            writer.write(data)


@asynccontextmanager
async def relay(port, there=aiter, back=aiter):
    """Yields a port that leads to `port`.

    `there` and `back` take the chunks that go that way and yield what passes. To return hangs up.
    """

    async def serve(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(
            _carry(there(_chunks(reader)), far_writer), _carry(back(_chunks(far_reader)), writer)
        )

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1]
