"""What a client can do with a bare socket, below Engine.IO."""

import asyncio
import socket
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import pytest

from playhall.server.access import Access
from playhall.server.turnstile import SOCKETS_PER_LINK
from tests.server.echo import echoing, eventually, ways
from tests.support.links import Closed, open_link
from tests.support.server import Server

GET = b"GET /nothing HTTP/1.1\r\nHost: here\r\n\r\n"


@asynccontextmanager
async def connected(url):
    reader, writer = await asyncio.open_connection(*url.removeprefix("http://").split(":"))
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def rest(reader):
    """All that comes until the server hangs up."""
    received = b""
    with suppress(ConnectionError):
        while chunk := await asyncio.wait_for(reader.read(65536), 30):
            received += chunk
    return received


async def unfinished(url, head):
    async with connected(url) as (reader, writer):
        writer.write(head)
        return await rest(reader)


async def test_an_invalid_upgrade_is_refused():
    async with echoing("fast") as host:
        head = b"GET /socket.io/ HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket"
        assert b"not a valid WebSocket" in await unfinished(host.url, head + b"\r\n\r\n")


async def test_an_endless_request_head_is_refused():
    async with echoing("fast") as host:
        head = b"GET / HTTP/1.1\r\nCookie: ".ljust(65537, b"x")
        assert b"at most 65536 bytes" in await unfinished(host.url, head)


@pytest.mark.parametrize("head", [b"", b"GET / HTTP/1.1\r\n"])
async def test_a_request_head_that_never_ends_is_cut(monkeypatch, head):
    monkeypatch.setattr("playhall.server.http.HEAD_SECONDS", 0.05)
    async with echoing("fast") as host:
        assert await unfinished(host.url, head) == b""


async def test_a_body_that_comes_after_its_answer_does_not_hold_the_socket(monkeypatch):
    async with echoing("fast") as host, connected(host.url) as (reader, writer):
        writer.write(b"POST /nothing HTTP/1.1\r\nHost: here\r\nContent-Length: 9\r\n\r\n")
        await reader.readuntil(b"\r\n\r\nNot Found")
        monkeypatch.setattr("playhall.server.http.HEAD_SECONDS", 0.05)
        writer.write(b"late")
        assert await rest(reader) == b""


async def test_a_socket_that_was_http_first_is_not_timed_once_it_upgrades(monkeypatch):
    async with echoing("fast") as host, aiohttp.ClientSession() as http:
        async with http.get(f"{host.url}/nothing") as response:
            await response.read()
        monkeypatch.setattr("playhall.server.http.HEAD_SECONDS", 0.01)
        link = await http.ws_connect(f"{host.url}/socket.io/?EIO=4&transport=websocket")
        assert (await link.receive_str()).startswith('0{"sid"')
        await asyncio.sleep(0.05)
        await link.send_str("2probe")
        assert await link.receive_str() == "3probe"


def test_a_refusal_comes_in_one_piece():
    refused = GET.replace(b"/nothing", b"/socket.io/?EIO=3")
    with Server() as server, socket.create_connection(("127.0.0.1", server.port), 30) as client:
        for _ in range(2000):
            client.sendall(refused)
            assert client.recv(65536).endswith(b'or later."}')


async def test_a_head_with_no_body_to_wait_for_is_sent_at_once():
    async with echoing("polling") as host, host.link() as link, connected(host.url) as pair:
        reader, writer = pair
        writer.write(GET.replace(b"GET", b"HEAD"))
        assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 404")
        path = link.url.removeprefix(host.url).encode()
        writer.write(b"POST %b HTTP/1.1\r\nHost: here\r\nContent-Length: 1\r\n" % path)
        writer.write(b"Expect: 100-continue\r\n\r\n")
        assert await reader.readuntil(b"\r\n\r\n") == b"HTTP/1.1 100 Continue\r\n\r\n"
        writer.write(b"3")
        assert (await reader.readuntil(b"\r\n\r\nok")).startswith(b"HTTP/1.1 200")


async def test_a_few_requests_may_be_pipelined_and_a_flood_may_not():
    async with echoing("fast") as host:
        last = GET.replace(b"here", b"here\r\nConnection: close")
        assert (await unfinished(host.url, GET * 16 + last)).count(b"HTTP/1.1 404") == 17
        assert (await unfinished(host.url, GET * 1000 + last)).count(b"HTTP/1.1 404") < 100


async def test_a_poll_with_a_request_behind_it_still_notices_a_closed_socket():
    async with echoing("polling", ping_interval=600) as host, host.link() as link:
        poll = GET.replace(b"/nothing", link.url.removeprefix(host.url).encode())
        async with connected(host.url) as (_, writer):
            writer.write(poll + GET)
            await eventually(lambda: host.sockets[0].link.transport._poll)
        assert await asyncio.wait_for(host.gone.get(), 30) == "/"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has TCP_USER_TIMEOUT.")
async def test_the_kernel_gives_up_on_a_client_that_takes_nothing(monkeypatch):
    monkeypatch.setattr("playhall.server.listener.STUCK_SECONDS", 7)
    async with echoing("fast") as host, host.link():
        accepted = host.sockets[0].link.transport._transport.get_extra_info("socket")
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 7000


async def test_sockets_of_every_kind_count_towards_their_address(monkeypatch):
    monkeypatch.setattr(Access, "stranger", lambda self, host: "203.0.113.9")
    async with echoing("fast", address_connections=1) as host:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(host.link())
            await stack.enter_async_context(connected(host.url))
            for _ in range(SOCKETS_PER_LINK - 2):
                reader, writer = await stack.enter_async_context(connected(host.url))
                writer.write(GET)
                await reader.readuntil(b"Not Found")
            assert b"At most 8 sockets" in await unfinished(host.url, b"")
            turnstile = host.sockets[0].link.transport._turnstile
        await eventually(lambda: not turnstile._counts)
        async with host.link() as link:
            assert await link.call("echo", "1") == 1


@ways
async def test_a_page_whose_domain_was_pointed_at_this_machine_is_refused(way):
    async with echoing(way) as host:
        port = host.url.rpartition(":")[2]
        rebound = {"Host": f"evil.test:{port}", "Origin": f"http://evil.test:{port}"}
        for headers in (rebound, {**rebound, "X-Forwarded-For": "203.0.113.9"}):
            with pytest.raises(Closed) as closed:
                async with open_link(host.url, host.transport, headers):
                    pass
            assert closed.value.code == 403
        for name in (f"localhost:{port}", f"[::1]:{port}", "behind-a-proxy.test"):
            async with open_link(host.url, host.transport, {"Host": name}) as link:
                assert link.opening
