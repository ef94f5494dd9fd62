"""What an upgrade, or a failed one, does to a poll that is already waiting."""

import asyncio

import aiohttp

from tests.server.echo import echoing, eventually, sockets
from tests.support.links import open_link


async def waiting_poll(host, link):
    await link.send("40")
    await link.event("auth")
    poll = asyncio.create_task(link.poll())
    await eventually(lambda: host.sockets[0].link.transport._poll)
    return poll


@sockets
async def test_a_probe_releases_it_since_clients_upgrade_only_then(way):
    async with (
        echoing(way, ping_interval=600) as host,
        open_link(host.url, "polling") as link,
    ):
        poll = await waiting_poll(host, link)
        socket = await link.probe()
        await socket.send("2probe")
        assert await socket.receive() == "3probe"
        assert await asyncio.wait_for(poll, 60) == ["6"]


@sockets
async def test_an_upgrade_that_lost_its_headers_leaves_it_waiting(way):
    async with (
        echoing(way, ping_interval=600) as host,
        open_link(host.url, "polling") as link,
        aiohttp.ClientSession() as proxy,
    ):
        poll = await waiting_poll(host, link)
        async with proxy.get(link.url.replace("=polling", "=websocket")) as answer:
            assert "proxy" in (await answer.json())["message"]
        host.sockets[0].emit("n", 1)
        assert await poll == ['42["n",1]']
