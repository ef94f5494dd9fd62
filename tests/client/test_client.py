"""The Python client against a real server."""

import asyncio
import gc
import os
import signal
import subprocess
import sys

import aiohttp
import pytest

from playhall.app import Playhall
from playhall.client import Client, Disconnected, Refusal, Status
from playhall.games import GAMES
from playhall.protocol import requests
from playhall.protocol.events import Chat
from playhall.server.listener import listen, serving
from tests.support.docs import blocks
from tests.support.server import Server
from tests.support.services import free_port


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


def test_two_copies_of_the_documented_bot_play_a_whole_game(server):
    (bot,) = blocks("docs/python-client.md", "python")
    command = [sys.executable, "-c", bot, server.url]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    bots = [subprocess.Popen(command, **pipes) for _ in range(2)]
    first, second = (process.communicate(timeout=90)[0] for process in bots)
    assert first == second
    assert first.startswith("Result(winners=")
    assert first.count("\n") == 1


@pytest.mark.parametrize("transport", ["websocket", "polling"])
async def test_requests_events_and_refusals_are_typed(server, transport):
    async with (
        Client(server.url, name="Ann", transports=[transport]) as ann,
        Client(server.url, name="Bob", transports=[transport]) as bob,
    ):
        heard = []
        bob.on(Chat, heard.append)
        assert await bob.join(await ann.create("rps", {"wins": 1})) == 1
        await ann.say("hello")
        with pytest.raises(Refusal) as refused:
            await ann.act("throw", hand="lizard")
        assert refused.value.code == "bad_request"
        await ann.act("throw", hand="rock")
        await bob.act("throw", hand="paper")
        assert bob.result.winners == [1]
        assert [(chat.sender, chat.text) for chat in heard] == [(ann.player, "hello")]


@pytest.mark.parametrize("transport", ["websocket", "polling"])
async def test_closing_tells_the_server_and_leaves_nothing_open(server, transport):
    async with Client(server.url, name="Ann") as ann:
        async with Client(server.url, name="Bob", transports=[transport]) as bob:
            await bob.join(await ann.create("rps"))
        await ann.until(lambda: not ann.room.seats[-1].connected)
    sessions = [o for o in gc.get_objects() if isinstance(o, aiohttp.ClientSession)]
    assert all(
        session.closed for session in sessions if session._loop is asyncio.get_running_loop()
    )


async def test_deltas_add_up_to_the_whole_view(server):
    async with (
        Client(server.url, name="Ann") as ann,
        Client(server.url, name="Bob", sync="full") as bob,
    ):
        await bob.join(await ann.create("arena", {"solid": False}))
        await ann.act("steer", dx=-1, dy=-1)
        for client in (ann, bob):
            async for view in client.views():
                if (view["players"]["0"]["x"], view["players"]["0"]["y"]) == (0, 0):
                    break
        await ann.until(lambda: ann.update.view == bob.update.view)
        assert len(ann.update.view["players"]) == 2


async def test_a_move_under_way_at_a_crash_is_made_exactly_once():
    with Server() as server:
        async with Client(server.url, name="Ann") as ann, Client(server.url, name="Bob") as bob:
            links = []
            ann.on(Status, lambda status: links.append(status.link))
            await bob.join(await ann.create("rps"))
            await bob.act("throw", hand="rock")
            os.kill(server.process.pid, signal.SIGSTOP)
            move = asyncio.create_task(ann.act("throw", hand="paper"))
            await asyncio.sleep(0.1)
            await asyncio.to_thread(server.restart)
            await move
            await bob.until(lambda: bob.update.view["scores"] == [1, 0])
            assert bob.update.view["thrown"] == [False, False]
            assert links == ["reconnecting", "online"]


async def test_a_move_that_gets_busy_is_made_once_the_server_can_store_again(tmp_path):
    playhall = Playhall(GAMES, f"sqlite:///{tmp_path / 'hall.db'}")
    listener = listen("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    async with (
        playhall.running(),
        serving(playhall, None, listener),
        Client(url, name="Ann") as ann,
        Client(url, name="Bob") as bob,
    ):
        await bob.join(await ann.create("rps"))
        playhall.hall.outbox.stalled = True
        move = asyncio.create_task(ann.act("throw", hand="rock"))
        while not playhall.hall.owner.refusals["busy"]:
            await asyncio.sleep(0.01)
        playhall.hall.outbox.stalled = False
        await move
        assert ann.update.view["thrown"] == [True, False]


async def test_a_replaced_client_stays_away_and_its_heir_has_the_seat(server):
    async with Client(server.url, name="Ann") as first:
        code = await first.create("rps")
        async with Client(server.url, token=first.token) as second:
            assert (second.player, second.room.code) == (first.player, code)
            await first.until(lambda: first.status.link == "closed")
            with pytest.raises(Disconnected, match="somewhere else"):
                await first.say("still here?")


async def test_a_bad_token_is_a_refusal_and_no_server_is_disconnected(server):
    with pytest.raises(Refusal) as refused:
        await Client(server.url, token="nonsense").connect()
    assert refused.value.code == "bad_token"
    with pytest.raises(Disconnected, match="No Playhall server"):
        await Client(f"127.0.0.1:{free_port()}", name="Ann").connect()
    with pytest.raises(Disconnected, match="Connect first"):
        await Client(server.url, name="Ann").queue("rps")


async def test_the_player_follows_a_rename_and_a_registration(server):
    async with Client(server.url, name="Ann") as client:
        await client.request(requests.Rename("Anna"))
        assert client.player.name == "Anna"
        await client.request(requests.Register("annika", "long enough"))
        assert (client.player.name, client.player.registered) == ("annika", True)


async def test_a_host_reads_its_options_adds_a_bot_and_starts(server):
    async with Client(server.url, name="Ann") as ann:
        assert ann.options is None
        await ann.create("brawl", {"width": 900})
        assert ann.options["width"] == 900
        await ann.add_bot()
        await ann.pick("knight")
        await ann.start()
        assert ann.room.phase == "playing"
