import json
import subprocess
import sys

import pytest
import socketio

from tests.support.clients import PATIENCE, Client, run_node

SERIES = """
import { io } from "socket.io-client";
const [url, path, transport] = process.argv.slice(1);
const connect = (name) =>
  io(url, { path, transports: [transport], auth: { name }, forceNew: true });
const players = [connect("Ann"), connect("Bo")];
const rooms = [];
players[0].on("room", (room) => rooms.push(room));
async function ask(seat, name, body) {
  const ack = await players[seat].emitWithAck(name, body);
  if (!ack.ok) throw new Error(ack.message);
  return ack;
}
const { code } = await ask(0, "create", { game: "tictactoe" });
await ask(1, "join", { code });
for (const opener of [0, 1]) {
  if (opener) for (const seat of [0, 1]) await ask(seat, "rematch", { accept: true });
  for (const [move, cell] of [0, 3, 1, 4, 2].entries())
    await ask((opener + move) % 2, "act", { action: "place", args: { cell } });
}
await ask(0, "ping");
console.log(JSON.stringify(rooms.at(-1)));
players.forEach((player) => player.close());
"""

UPGRADE = """
import { io } from "socket.io-client";
const [url, path] = process.argv.slice(1);
const socket = io(url, { path, auth: { name: "Ann" }, upgrade: false, reconnection: false });
const seen = [];
socket.on("disconnect", () => console.log(JSON.stringify(seen)));
socket.on("event", ({ data }) => {
  const { engine } = socket.io;
  seen.push([data.number, engine.transport.name]);
  if (data.number === 40) engine._probe("websocket");
  if (data.number > 200 && engine.transport.name === "websocket") socket.close();
});
await socket.emitWithAck("create", { game: "toolbox" });
socket.emit("act", { action: "stream", args: { last: 10000 } });
"""

BLOCKING = """
import json, sys, socketio
url, *transports = sys.argv[1:]
client = socketio.SimpleClient()
client.connect(url, auth={"name": "Zoë"}, transports=transports or None, wait_timeout=60)
print(json.dumps([client.receive(60), client.transport, client.call("create", {"game": "rps"})]))
"""


def test_socket_io_client_plays_a_series(way):
    room = json.loads(run_node(SERIES, way.server.url, f"{way.prefix}/socket.io", way.transport))
    assert (room["phase"], room["result"]["winners"]) == ("finished", [1])
    assert room["series"]["wins"] == {"0": 1, "1": 1}


async def test_python_socketio_plays_a_match(way):
    async with way.client("Ann") as ann, way.client("Bo") as bo:
        code = (await ann.call("create", {"game": "rps", "options": {"wins": 2}}))["code"]
        assert (await bo.call("join", {"code": code}))["seat"] == 1
        for _ in range(2):
            assert (await ann.act("throw", hand="rock"))["ok"]
            assert (await bo.act("throw", hand="paper"))["ok"]
        room = await ann.next("room", lambda room: room["phase"] == "finished")
        assert (room["result"]["winners"], ann.last("state")["view"]["scores"]) == ([1], [0, 2])


@pytest.mark.parametrize("transports", [["websocket"], ["polling"], []])
def test_the_blocking_python_client_connects_as_it_comes(served, transports):
    """In its own process: on polling its threads outlive a disconnect, and log 30 s later."""
    command = [sys.executable, "-c", BLOCKING, served.url, *transports]
    (_, welcome), transport, ack = json.loads(subprocess.check_output(command, timeout=PATIENCE))
    assert welcome["player"]["name"] == "Zoë"
    assert transport == (transports or ["websocket"])[0]
    assert ack["ok"]


@pytest.mark.parametrize("way", ["served-polling", "mounted-polling"], indirect=True)
def test_an_upgrade_under_a_stream_loses_and_repeats_nothing(way):
    seen = json.loads(run_node(UPGRADE, way.server.url, f"{way.prefix}/socket.io"))
    assert [number for number, _ in seen] == list(range(1, len(seen) + 1))
    assert (seen[0][1], seen[-1][1], len(seen) > 200) == ("polling", "websocket", True)


@pytest.mark.parametrize(
    ("auth", "error"), [({"token": "stale"}, "bad_token"), ({"name": 5}, "bad_request")]
)
async def test_a_refused_client_is_told_why(way, auth, error):
    client = way.client()
    client.auth = auth
    with pytest.raises(socketio.exceptions.ConnectionError):
        await client.__aenter__()
    assert client.error["message"] == client.error["data"]["error"] == error


async def test_a_replaced_client_hears_why_and_does_not_come_back(way):
    async with way.client() as first:
        await first.next("welcome")
        async with Client(first.url, first.auth, None, socketio_path=f"{way.prefix}/socket.io"):
            assert (await first.next("goodbye"))["reason"] == "replaced"
            assert await first.next("disconnect") == "server disconnect"
