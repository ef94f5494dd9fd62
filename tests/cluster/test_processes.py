"""Real nodes, on real PostgreSQL and Redis, behind real nginx."""

import asyncio
import json
import signal
import time
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import pytest
import socketio

from tests.cluster.audit import Witness, audit
from tests.cluster.balancer import Balancer
from tests.support.clients import Client
from tests.support.relay import relay
from tests.support.server import Server
from tests.support.services import Postgres, Redis

GAME = Path(__file__).with_name("ledger.py")
LEASE = 2


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


def node(store, redis, *more):
    bus = ("--redis", redis.url) if redis else ()
    return Server(GAME, "--store", store, *bus, "--lease-seconds", LEASE, "--grace", 600, *more)


def problems(server):
    try:
        with urlopen(f"{server.url}/healthz", timeout=60) as response:
            return json.load(response)["problems"]
    except HTTPError as response:
        with response:
            return json.load(response)["problems"]


async def until(condition):
    async with asyncio.timeout(90):
        while not await asyncio.to_thread(condition):
            await asyncio.sleep(0.05)


class Player:
    """Plays ranked matches for ever, and connects again when it has to."""

    def __init__(self, url, number, witness):
        self.url, self.number, self.witness = url, number, witness
        self.auth = {"name": f"Player {number}"}
        self.ids = count(1)
        self.moves = 0

    async def run(self):
        while True:
            client = Client(self.url, self.auth)
            try:
                with suppress(socketio.exceptions.SocketIOError):
                    async with client, asyncio.TaskGroup() as tasks:
                        playing = tasks.create_task(self.play(client))
                        while client.sio.connected and not playing.done():
                            await asyncio.sleep(0.05)
                        playing.cancel()
            finally:
                self.auth = client.auth
                self.witness.read(client.events)
            await asyncio.sleep(0.1)

    async def play(self, client):
        with suppress(socketio.exceptions.SocketIOError):
            while True:
                await asyncio.sleep(0.05)
                room = client.last("room")
                if room is None or room["phase"] != "playing":
                    await client.call("queue", {"game": "ledger", "ranked": True})
                    continue
                number = next(self.ids)
                mark = f"{self.number}-{number}"
                if (await client.act("mark", number if self.number % 3 else None, text=mark))["ok"]:
                    self.witness.acknowledged.append(mark)
                    self.moves += 1


@pytest.mark.timeout(600)
async def test_three_nodes_play_on_through_every_kind_of_failure(postgres, redis):
    store, witness, off_loop = postgres.database(), Witness(), asyncio.to_thread
    with ExitStack() as stack:
        a, b, c = nodes = [stack.enter_context(node(store, redis)) for _ in range(3)]
        nginx = stack.enter_context(Balancer([server.port for server in nodes]))
        players = [Player(nginx.url, number, witness) for number in range(12)]

        async def all_play(least=12):
            before = [player.moves for player in players]
            await until(
                lambda: sum(p.moves > n + 1 for p, n in zip(players, before, strict=True)) >= least
            )

        async def outage(service, fail, mend, word):
            await off_loop(getattr(service, fail))
            await until(lambda: all(word in " ".join(problems(server)) for server in nodes))
            await off_loop(getattr(service, mend))
            await until(lambda: not any(map(problems, nodes)))
            await all_play()

        async with asyncio.TaskGroup() as tasks:
            playing = [tasks.create_task(player.run()) for player in players]
            await all_play()

            a.kill()
            await all_play()
            await off_loop(a.start)

            seen = {server: len(server.log) for server in nodes}
            b.process.send_signal(signal.SIGSTOP)
            await until(lambda: any("has lost its lease" in s.log[seen[s] :] for s in (a, c)))
            b.process.send_signal(signal.SIGCONT)
            await off_loop(b.wait_for, "has a lease again", seen[b])
            await all_play()

            assert await off_loop(c.stop) == 0
            await all_play()
            await off_loop(c.start)

            await outage(redis, "stop", "start", "Redis")
            await outage(redis, "pause", "resume", "Redis")
            await outage(postgres, "stop", "start", "store")
            await outage(postgres, "pause", "resume", "store")
            for task in playing:
                task.cancel()
        for server in nodes:
            assert server.stop() == 0
            assert "Traceback" not in server.log
    results = audit(store, witness)
    assert {result.reason for result in results} == {"finished"}


@asynccontextmanager
async def cable(port):
    """Yields a port that leads to `port`, and an event that must be set for anything to pass."""
    plugged = asyncio.Event()
    plugged.set()

    async def gated(chunks):
        async for data in chunks:
            await plugged.wait()
            yield data

    async with relay(port, there=gated, back=gated) as near:
        try:
            yield near, plugged
        finally:
            plugged.set()


async def test_a_dialect_match_goes_on_when_its_node_alone_loses_the_store(postgres, redis):
    store, dialect = postgres.database(), ("--dialect", "tictactoe=0")
    async with cable(postgres.port) as (port, plugged), AsyncExitStack() as stack:
        a = node(store.replace(f":{postgres.port}/", f":{port}/"), redis, *dialect)
        await asyncio.to_thread(a.__enter__)
        stack.push_async_callback(asyncio.to_thread, a.__exit__, None, None, None)
        x, o = [await stack.enter_async_context(Client(a.dialects["tictactoe"])) for _ in "xo"]
        await x.emit("enter", "Ann")
        await x.next("info")
        await o.emit("enter", "Bob")
        await x.next("progress")
        await x.emit("move", "5")
        await o.next("progress", lambda board: "X" in board)
        b = await asyncio.to_thread(stack.enter_context, node(store, redis, *dialect))

        plugged.clear()
        await asyncio.to_thread(b.wait_for, "has lost its lease")
        async with asyncio.timeout(30):
            while "O" not in x.last("progress"):
                await o.emit("move", "1")
                await asyncio.sleep(0.2)
        assert await asyncio.to_thread(problems, a)

        plugged.set()
        await until(lambda: not problems(a))
        await x.emit("move", "9")
        await o.next("progress", lambda board: board.count("X") == 2)
        assert "Traceback" not in a.log + b.log


async def test_dialects_span_nodes(postgres, redis):
    store, dialects = postgres.database(), ("--dialect", "tictactoe=0", "--dialect", "lobby=0")
    with node(store, redis, *dialects) as a, node(store, redis, *dialects) as b:
        async with Client(a.dialects["tictactoe"]) as x, Client(b.dialects["tictactoe"]) as o:
            await x.emit("enter", "Ann")
            await x.next("info")
            await o.emit("enter", "Bob")
            await x.next("progress")
            await x.emit("move", "5")
            await o.next("progress", lambda board: "X" in board)
            await x.close()
            await o.next("info", lambda text: "resigned" in text)
        async with Client(a.dialects["lobby"]) as ann, Client(b.dialects["lobby"]) as bob:
            await ann.emit("add user", "Ann")
            await ann.next("login")
            await bob.emit("add user", "Bob")
            assert (await ann.next("user joined"))["username"] == "Bob"
            await bob.emit("new message", "hi")
            await bob.emit("makeGame")
            await ann.next("gameCreated")
            assert ann.all("new message") == [{"username": "Bob", "message": "hi"}]


async def test_clusters_that_share_a_redis_do_not_hear_each_other(postgres, redis):
    with node(postgres.database(), redis) as one, node(postgres.database(), redis) as other:
        async with Client(one.url) as ann, Client(other.url) as bob:
            code = (await ann.call("create", {"game": "ledger"}))["code"]
            assert (await bob.call("join", {"code": code}))["error"] == "no_such_room"
            assert (await bob.call("rooms"))["rooms"] == []
            assert (await bob.call("lobby"))["online"] == 1


@pytest.mark.parametrize(("first", "second"), [(False, False), (False, True), (True, False)])
def test_a_node_without_redis_shares_its_store_with_nobody(postgres, redis, first, second):
    store = postgres.database()
    with (
        node(store, first and redis, "--lease-seconds", 120),
        pytest.raises(RuntimeError, match="run both with --redis") as raised,
        node(store, second and redis, "--lease-seconds", 0.5),
    ):
        pass
    assert "Traceback" not in str(raised.value)


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [(["--redis", "redis://127.0.0.1:1"], "need PostgreSQL"), (["--workers", 2], "needs --redis")],
)
def test_what_a_cluster_lacks_is_named(arguments, sentence):
    with pytest.raises(RuntimeError, match=sentence), Server(GAME, *arguments):
        pass


async def test_workers_share_a_port_for_polling_too_and_are_replaced(postgres, redis):
    with node(postgres.database(), redis, "--workers", 2) as server:
        # Through a proxy that opens a new connection for each poll, which either worker may take.
        with Balancer([server.port]) as nginx:
            for transport in ("polling", None, "websocket") * 3:
                async with (
                    Client(nginx.url, transport=transport) as ann,
                    Client(server.url, transport=transport) as bob,
                ):
                    code = (await ann.call("create", {"game": "ledger"}))["code"]
                    assert (await bob.call("join", {"code": code}))["ok"]
                    for text in ("a", "b" * 50000, "c"):
                        assert (await ann.act("mark", text=text))["ok"]
                    await bob.next("state", lambda state: len(state["view"]) == 3)
                    assert ann.sio.transport() == (transport or "websocket")
        parent = psutil.Process(server.process.pid)
        parent.children()[0].kill()
        server.wait_for(r"Worker \d has ended")
        await until(lambda: len(parent.children()) == 2)
        workers = parent.children()
        assert server.stop() == 0
        assert not any(worker.is_running() for worker in workers)
        assert server.log.count("Playhall is at") == 1


def test_workers_end_with_their_parent(postgres, redis):
    with node(postgres.database(), redis, "--workers", 2) as server:
        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        deadline = time.monotonic() + 60
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                while worker.status() != psutil.STATUS_ZOMBIE:
                    assert time.monotonic() < deadline
                    time.sleep(0.05)
