"""Dialects as an operator starts them, and as a team writes one."""

import json
import sys
from urllib.request import urlopen

import pytest

from playhall.cli.dialect import load_dialect
from playhall.cli.failure import Failure
from playhall.dialects import DIALECTS, Dialect, hears, on
from playhall.protocol.requests import Auth, Create
from tests.support.clients import Client, run_node
from tests.support.docs import blocks
from tests.support.server import Server

(EXAMPLE,) = blocks("docs/dialects.md", "python")

CLASSIC_CLIENTS = """
import { io } from "socket.io-client";
const urls = JSON.parse(process.argv[1]);
const open = (name, auth) => io(urls[name], { forceNew: true, auth });
async function answer(socket, wanted, ...sent) {
  const heard = new Promise((resolve) => socket.once(wanted, resolve));
  if (sent.length) socket.emit(...sent);
  return heard;
}
console.log(JSON.stringify([
  await answer(open("lobby"), "login", "add user", "Ann"),
  Object.keys(await answer(open("rps"), "newGame", "createGame", { name: "Ann" })),
  JSON.parse(await answer(open("characters"), "RoomUpdated", "create", { game: "brawl" })).entryFee,
  await answer(open("tictactoe"), "info", "enter", "Ann"),
  (await answer(open("arena"), "gamedata")).length,
]));
process.exit();
"""


def test_one_server_speaks_all_five_to_the_javascript_client(tmp_path):
    (tmp_path / "index.html").write_text("<h1>Ours</h1>")
    options = [part for name in DIALECTS for part in ("--dialect", f"{name}=0")]
    with Server("playhall.games.rps", *options, "--static", tmp_path) as server:
        assert json.loads(run_node(CLASSIC_CLIENTS, json.dumps(server.dialects))) == [
            {"numUsers": 1},
            ["roomID"],
            100,
            "Waiting for another player",
            1,
        ]
        with urlopen(server.dialects["lobby"]) as page:
            assert page.read() == b"<h1>Ours</h1>"
        assert server.stop() == 0
        assert "ERROR" not in server.log and "Traceback" not in server.log


async def test_the_example_is_served_from_its_file(tmp_path):
    (file := tmp_path / "Noughts.py").write_text(EXAMPLE)
    with Server("--dialect", f"{file}=0") as server:
        async with Client(server.dialects["noughts"]) as ann, Client(server.url, {}) as native:
            await ann.emit("hello", "Ann")
            await ann.emit("mark", 1, 1)
            assert await ann.next("oops") == "You are not in a room."
            await native.call("queue", {"game": "tictactoe"})
            await ann.next("board")
            await ann.emit("mark", 0, 2)
            assert await ann.next("board") == ["", "", "x"] + [""] * 6


def test_a_name_is_a_built_in_a_class_or_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "two_dialects.py").write_text(f"{EXAMPLE}\nclass Crosses(Noughts): ...")
    (tmp_path / "broken_dialect.py").write_text("1 / 0")
    assert load_dialect(" RPS ") == ("rps", DIALECTS["rps"])
    assert load_dialect("playhall.dialects.rps:RpsDialect")[1] is DIALECTS["rps"]
    assert load_dialect("two_dialects.py:Crosses")[0] == "crosses"
    for text, message in {
        "klingon": "There are: lobby, rps",
        "two_dialects.py": "There are: Noughts, Crosses",
        "two_dialects.py:Update": "no subclass of playhall.dialects.Dialect called Update",
        "missing.py": "no file",
        "broken_dialect.py": "ZeroDivisionError",
    }.items():
        with pytest.raises(Failure, match=message):
            load_dialect(text)


class Buggy(Dialect):
    keeps_seat = True

    async def connected(self):
        await self.sign_in(Auth(token=self.credentials.auth.get("token")))

    @on("open")
    async def open(self):
        await self.ask(Create("rps"))

    @on("fail")
    async def fail(self):
        raise KeyError("a secret")

    @hears("welcome")
    def welcome(self, welcome):
        self.emit("welcome", welcome)

    @hears("room")
    def room(self, room):
        self.emit("code", room["code"])


async def test_a_bug_is_logged_and_a_kept_seat_is_resumed(speaking, caplog):
    async with speaking(Buggy) as ports:
        ann = await ports.client()
        await ann.emit("fail")
        await ann.emit("open")
        code = await ann.next("code")
        assert ann.last("refused")["error"] == "busy"
        assert "a secret" in caplog.text and "a secret" not in str(ann.events)
        caplog.clear()
        await ann.close()
        await ports.until(lambda: not ports.hall.gateway.connections)
        assert await (await ports.client(ann.auth)).next("code") == code
