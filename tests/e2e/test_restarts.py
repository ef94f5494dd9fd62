import asyncio
import json
import random
import subprocess
from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.support.clients import TRANSPORTS, Client, node
from tests.support.links import SocketLink
from tests.support.server import Server

# Each client adds 1 again and again, with rising ids, and sends again whatever was not acked.
# So the count is the id, and no count that a client has seen or had acked may ever be undone.
ADDERS = """
import assert from "node:assert";
import { createInterface } from "node:readline";
import { io } from "socket.io-client";
const adders = Array.from({ length: 24 }, (_, index) => {
  const adder = { id: 1, seen: 0, moves: 0 };
  const socket = io(process.argv[1], {
    transports: [["websocket"], ["polling"], ["polling", "websocket"]][index % 3],
    auth: { name: "Adder" },
    forceNew: true,
    reconnectionDelay: 50,
    reconnectionDelayMax: 200,
  });
  const add = () =>
    socket.emit("act", { action: "add", id: adder.id }, (ack) => {
      assert(ack.ok, ack.message);
      adder.seen = Math.max(adder.seen, adder.id++);
      adder.moves++;
      add();
    });
  socket.once("welcome", () => socket.emit("create", { game: "toolbox" }));
  socket.on("welcome", ({ token }) => {
    socket.auth = { token };
    socket.once("state", add);
  });
  socket.on("connect_error", (error) => assert(socket.active, error.message));
  socket.on("state", ({ view: { count } }) => {
    assert(count >= adder.seen, `saw ${adder.seen}, and then ${count}`);
    assert(count <= adder.id, `${count} additions from ${adder.id} ids`);
    adder.seen = count;
  });
  return adder;
});
for await (const _ of createInterface({ input: process.stdin })) {
  for (const adder of adders) adder.moves = 0;
  while (adders.some((adder) => adder.moves < 5)) await new Promise((go) => setTimeout(go, 10));
  console.log("everyone plays");
}
process.exit(0);
"""
UNLIMITED = ("--message-rate", 100000, "--message-burst", 100000)


async def test_every_move_that_anyone_saw_survives_kill_9_under_load(toolbox):
    chance = random.Random(9)
    with (
        Server(toolbox, *UNLIMITED) as server,
        node(ADDERS, server.url, stdin=subprocess.PIPE) as load,
    ):
        try:
            for kills_left in reversed(range(6)):
                print(file=load.stdin, flush=True)
                assert await asyncio.to_thread(load.stdout.readline) == "everyone plays\n"
                if kills_left:
                    await asyncio.sleep(chance.uniform(0, 0.6))
                    server.restart()
        finally:
            load.kill()


@pytest.mark.parametrize("transport", TRANSPORTS)
async def test_python_clients_play_on_by_themselves_after_kill_9_and_sigterm(transport):
    with Server() as server:
        async with (
            Client(server.url, {"name": "Ann"}, transport, reconnect=True) as ann,
            Client(server.url, {"name": "Bo"}, transport, reconnect=True) as bo,
        ):
            await bo.call("join", await ann.call("create", {"game": "tictactoe"}))

            async def come_back(end):
                await asyncio.to_thread(end)
                await asyncio.to_thread(server.start)
                for client in (ann, bo):
                    await client.next("disconnect")
                    await client.next("welcome")

            for client in (ann, bo):
                await client.next("welcome")
            for client, cell in ((ann, 0), (bo, 3)):
                assert (await client.act("place", 1, cell=cell))["ok"]
            await come_back(server.kill)
            assert (await bo.act("place", 1, cell=3))["duplicate"]
            for client, cell in ((ann, 1), (bo, 4)):
                assert (await client.act("place", 2, cell=cell))["ok"]
            await come_back(server.stop)
            assert (await ann.act("place", 3, cell=2))["ok"]
            assert ann.last("state")["view"]["board"][:5] == [0, 0, 0, 1, 1]
            assert ann.last("room")["result"]["winners"] == [0]


async def test_sigterm_saves_a_thousand_matches_and_all_resume(toolbox):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    together = asyncio.Semaphore(100)

    async def connect(**auth):
        link = SocketLink(
            await http.ws_connect(f"{server.url}/socket.io/?EIO=4&transport=websocket")
        )
        return link, (await link.join(**auth))["token"]

    async def play(number):
        async with together:
            link, token = await connect(name="Ann")
            await link.call("create", '{"game":"toolbox"}')
            await link.call("act", json.dumps({"action": "spoil", "args": {"value": str(number)}}))
            return link, token

    async def resume(token):
        async with together:
            link, _ = await connect(token=token)
            return (await link.event("state"))["view"]["share"]

    async with AsyncExitStack() as stack:
        server = stack.enter_context(Server(toolbox, "--ping-timeout", 600, "--grace", 600))
        http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        await stack.enter_async_context(http)
        players = await asyncio.gather(*map(play, range(1000)))
        assert await asyncio.to_thread(server.stop) == 0
        assert (await players[0][0].ending())[1].code == 1012
        server.start()
        assert await asyncio.gather(*(resume(token) for _, token in players)) == list(range(1000))
        assert "ERROR" not in server.log
