"""Engine.IO and Socket.IO themselves, with an application that echoes."""

import asyncio
import json

import aiohttp
import pytest

from playhall.server.lag import Lag
from tests.server.echo import echoing, eventually, sockets, ways
from tests.support.clients import Client
from tests.support.links import Closed, open_link


@ways
async def test_a_stock_client_gets_acks_binary_and_namespaces(way):
    async with (
        echoing(way) as host,
        Client(host.url, {"a": 1}, host.transport, namespaces=["/", "/other"]) as client,
    ):
        assert await client.next("auth") == {"a": 1}
        values = ("é😀\x1e", {"deep": [b"\x00\xff", b""]})
        assert await client.call("echo", values) == values
        assert await client.sio.call("echo", "there", namespace="/other") == "there"
        await client.close()
        assert {await host.gone.get(), await host.gone.get()} == {"/", "/other"}


@ways
async def test_a_refused_connect_may_be_tried_again(way):
    async with echoing(way) as host, open_link(host.url, host.transport) as link:
        await link.send("40/nowhere,", '40{"token":"nobody"}', "40[1]", '40{"n":NaN}', "40")
        assert await link.until("44/nowhere,") == {"message": "Invalid namespace"}
        data = {"error": "bad_token", "message": "Not you."}
        assert await link.until("44") == {"message": "bad_token", "data": data}
        assert "object" in (await link.until("44"))["data"]["message"]
        assert "finite" in (await link.until("44"))["data"]["message"]
        assert (await link.until("40"))["sid"] != link.opening["sid"]


@ways
async def test_a_broken_packet_ends_that_link_alone(way):
    faults = [["abc"], [""], ["42{}"], ['42x["a"]'], [b"stray"], ['451-["a"]', '42["b"]'], ["44"]]
    async with echoing(way) as host, host.link() as bystander:
        for packets in faults:
            async with host.link() as link:
                with pytest.raises(Closed) as closed:
                    await link.send(*packets)
                    await link.packet()
                assert closed.value.code in (1002, 400)
                assert await host.gone.get() == "/"
        assert await bystander.call("echo", "1") == 1
        assert len(host.endpoint.links) == 1


@ways
async def test_the_first_packet_must_be_a_connect(way):
    async with echoing(way) as host, open_link(host.url, host.transport) as link:
        with pytest.raises(Closed, match="must be a CONNECT"):
            await link.send('42["early"]')
            await link.packet()


async def test_a_bug_in_an_application_is_logged_and_ends_one_link(caplog):
    async with echoing("fast") as host, host.link() as link:
        await link.send('42["bug"]')
        assert (await link.ending())[1].code == 1011
    assert "ZeroDivisionError" in caplog.text


@ways
async def test_attachments_count_towards_the_size_limit(way):
    async with echoing(way, message_bytes=1000) as host, host.link() as link:
        with pytest.raises(Closed, match="at most 1000 bytes"):
            await link.send('452-["a"]', bytes(600), bytes(600))
            await link.packet()


@ways
async def test_a_client_that_answers_pings_stays(way):
    async with echoing(way, ping_interval=0.05, ping_timeout=60) as host, host.link() as link:
        for _ in range(4):
            assert await link.receive() == "2"
            await link.send("3")
        assert await link.call("echo", "1") == 1


@ways
async def test_a_silent_client_is_dropped(way):
    async with echoing(way) as host, host.link():
        (link,) = host.endpoint.links
        link.ping_at -= 25 + 20
        assert await host.gone.get() == "/"
        assert not host.endpoint.links


async def test_a_link_that_never_connects_is_closed():
    async with echoing("fast", patience=0.05) as host, open_link(host.url) as link:
        assert "No Socket.IO connection" in (await link.ending())[1].reason


@ways
async def test_what_is_written_before_a_disconnect_arrives(way):
    async with echoing(way) as host, host.link() as link:
        for number in range(40):
            host.sockets[0].emit("n", number)
        host.sockets[0].close()
        packets, _ = await link.ending()
        assert packets[:41] == [*(f'42["n",{number}]' for number in range(40)), "41"]


@ways
async def test_a_client_that_stops_reading_is_cut_with_little_held(way):
    async with echoing(way) as host, host.link():
        socket, held = host.sockets[0], 0
        for _ in range(2000):
            socket.emit("bulk", "x" * 60000)
            held = max(held, socket.link.transport.unsent())
            if socket.link.closed:
                break
            await asyncio.sleep(0)
        assert socket.link.closed
        assert 2**20 < held < 2**20 + 61000
        assert await host.gone.get() == "/"


@ways
async def test_a_congested_client_is_noticed_and_so_is_its_recovery(way):
    async with echoing(way) as host, host.link() as link:
        socket, sent = host.sockets[0], 0
        while not socket.congested:
            socket.emit("bulk", sent, "x" * 20000)
            sent += 1
        assert [await link.event("bulk") for _ in range(sent)] == list(range(sent))
        await link.until('42["drained"')
        assert not socket.congested


@sockets
async def test_large_frames_to_a_backed_up_socket_arrive_intact(way):
    async with echoing(way, unsent_bytes=2**25) as host, host.link() as link:
        texts = [f"{number}é" * (4000 + 700 * number) for number in range(60)]
        for text in texts:
            host.sockets[0].emit("bulk", text)
        assert host.sockets[0].congested
        assert [await link.event("bulk") for _ in texts] == texts


async def test_a_polling_stock_client_gets_all_of_many_waiting_packets():
    async with echoing("polling") as host, Client(host.url, {}, "polling") as client:
        for number in range(500):
            host.sockets[0].emit("n", number)
        await client.until(lambda: len(client.all("n")) == 500)
        assert client.all("n") == list(range(500))


@sockets
async def test_an_upgrade_carries_over_what_waits_in_order(way):
    async with echoing(way) as host, open_link(host.url, "polling") as link:
        await link.send("40")
        await link.event("auth")
        poll = asyncio.create_task(link.poll())
        socket = await link.probe()
        await socket.send("2probe")
        assert (await socket.receive(), await poll) == ("3probe", ["6"])
        await link.send('42["n",1]', '451-["n",2]', b"\x02")
        await socket.send("5", '42["n",3]')
        packets = [await socket.packet() for _ in range(4)]
        assert packets == ['42["n",1]', '451-["n",2]', b"\x02", '42["n",3]']
        with pytest.raises(Closed):
            await link.poll()
        assert (await (await link.probe()).ending())[1].code == 1008
        assert await socket.call("echo", "4") == 4


@sockets
@pytest.mark.parametrize("packets", [["2probe", '42["early"]'], ["5"]])
async def test_polling_goes_on_after_a_failed_upgrade(way, packets):
    async with echoing(way) as host, open_link(host.url, "polling") as link:
        socket = await link.probe()
        await socket.send(*packets)
        await socket.ending()
        await link.send("40")
        assert await link.call("echo", "1") == 1


async def test_a_second_poll_ends_the_session():
    async with echoing("polling") as host, host.link() as link:
        first, second = await asyncio.gather(link.poll(), link.poll(), return_exceptions=True)
        assert {type(first), type(second)} == {list, Closed}
        assert await host.gone.get() == "/"


async def test_a_dropped_poll_ends_the_session():
    async with echoing("polling") as host, host.link() as link:
        poll = asyncio.create_task(link.poll())
        await eventually(lambda: host.sockets[0].link.transport._poll)
        poll.cancel()
        assert await asyncio.wait_for(host.gone.get(), 20) == "/"


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("EIO=3&transport=polling", "Socket.IO 3 or later"),
        ("EIO=4&transport=polling&sid=elsewhere", "sticky routing"),
        ("EIO=4&transport=websocket", "Upgrade header"),
        ("EIO=4&transport=pigeon", "Transport unknown"),
    ],
)
async def test_a_wrong_request_is_told_why(query, words):
    async with (
        echoing("fast") as host,
        aiohttp.request("GET", f"{host.url}/socket.io/?{query}") as response,
    ):
        assert response.status == 400
        assert words in (await response.json())["message"]


async def handshake(url, target, connection="Upgrade"):
    reader, writer = await asyncio.open_connection(*url.removeprefix("http://").split(":"))
    writer.write(
        f"GET {target} HTTP/1.1\r\nHost: here\r\nConnection: {connection}\r\n"
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
    )
    answer = await reader.readuntil(b"}")
    writer.close()
    return int(answer.split()[1]), json.loads(answer[answer.index(b"{") :])


@sockets
async def test_the_handshake_of_firefox_is_accepted_and_that_of_an_old_client_is_not(way):
    async with echoing(way) as host:
        target = "/socket.io/?EIO=4&transport=websocket"
        status, opening = await handshake(host.url, target, "keep-alive, Upgrade")
        assert (status, opening["maxPayload"]) == (101, 65536)
        status, error = await handshake(host.url, target.replace("4", "3"))
        assert (status, error["code"]) == (400, 5)


async def test_a_websocket_at_another_path_is_not_found():
    async with echoing("fast") as host:
        assert (await handshake(host.url, "/chat?EIO=4&transport=websocket"))[0] == 404


async def test_control_frames_count_as_messages():
    async with echoing("fast", message_rate=1, message_burst=2) as host, host.link() as link:
        for _ in range(100):
            await link.socket.pong()
        assert "1 messages a second" in (await link.ending())[1].reason


@ways
async def test_lag_delays_messages_and_keeps_their_order(way):
    async with echoing(way, Lag(0.1, 0.06)) as host, host.link() as link:
        clock = asyncio.get_running_loop().time
        start = clock()
        await link.send(*(f'42["n",{number}]' for number in range(50)))
        assert [await link.event("n") for _ in range(50)] == list(range(50))
        assert clock() - start >= 0.04
        host.sockets[0].emit("bye")
        host.sockets[0].close()
        assert (await link.ending())[0][-2:] == ['42["bye"]', "41"]
