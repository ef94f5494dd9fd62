import asyncio
import re
import shlex

import httpx
import pytest
import socketio

from playhall.app import Playhall, Refusal, Settings
from playhall.games import GAMES
from playhall.server.listener import listen, serving
from playhall.server.sockets import Socket
from tests.support.clients import Client
from tests.support.docs import blocks
from tests.support.server import Server


class Uvicorn(Server):
    def wait_for(self, pattern, *arguments):
        return super().wait_for(r"Uvicorn running on http://\S+:(\d+) ", *arguments)


@pytest.fixture
def example(tmp_path):
    (source,), (line,) = (blocks("docs/embedding.md", language) for language in ("python", "sh"))
    peek = '\napp.get("/winners")(lambda: list(winners.values()))\n'
    (tmp_path / "app.py").write_text(source + peek)
    return ["-m", *shlex.split(line), "--app-dir", tmp_path, "--port", "0"]


async def test_the_example_plays_with_its_own_users_under_its_prefix(example):
    def client(session, transport):
        options = {"headers": {"Cookie": f"session={session}"}, "socketio_path": "/games/socket.io"}
        return Client(server.url, {}, transport, **options)

    with Uvicorn(command=example) as server, httpx.Client(base_url=server.url) as http:
        duel = http.post("/duels").json()
        base = re.search(r'<base href="(.*?)"', (page := http.get(duel["link"])).text)[1]
        assert http.get(page.url.join(base).join("sdk/playhall.js")).status_code == 200
        assert http.get("/games/healthz").status_code == 200
        with pytest.raises(socketio.exceptions.ConnectionError):
            await client("forged", "websocket").__aenter__()
        async with (
            client("a-session-id", "websocket") as ann,
            client("another-one", "polling") as bo,
        ):
            for player in (ann, bo):
                await player.call("join", {"code": duel["code"]})
            await ann.act("throw", hand="rock")
            await bo.act("throw", hand="paper")
            assert [seat["name"] for seat in bo.last("room")["seats"]] == ["Ann", "Bo"]
        while not (winners := http.get("/winners").json()):
            await asyncio.sleep(0.05)
        assert winners == [["18"]]


def test_as_the_whole_app_it_starts_and_stops_itself(example):
    with Uvicorn(command=["app:hall" if word == "app:app" else word for word in example]) as server:
        assert httpx.get(f"{server.url}/healthz").status_code == 200
        server.stop()
        assert "shutdown complete" in server.log


async def test_it_fails_loudly_unless_it_runs(tmp_path):
    hall = Playhall(GAMES, f"sqlite:///{tmp_path}/hall.db")
    async with httpx.AsyncClient(transport=httpx.ASGITransport(hall), base_url="http://x") as http:
        for _ in range(2):
            for attempt in (http.get("/"), hall.create_room("rps")):
                with pytest.raises(RuntimeError, match=r"async with hall\.running"):
                    await attempt
            async with hall.running():
                assert (await http.get("/healthz")).status_code == 200
                assert await hall.create_room(GAMES[0])
                with pytest.raises(Refusal, match="no option"):
                    await hall.create_room("rps", {"colour": 1})


async def test_settings_out_of_bounds_are_an_error(tmp_path):
    hall = Playhall(GAMES, f"sqlite:///{tmp_path}/hall.db", Settings(message_rate=0))
    with pytest.raises(ValueError, match="message_rate"):
        await hall.running().__aenter__()


async def test_a_dialect_is_an_app_of_its_own_on_the_same_hall(tmp_path):
    def counting(hall):
        class Counter(Socket):
            def on_event(self, name, arguments, reply, attachments):
                self.emit("games", len(hall.games))

        return {"/": Counter}

    hall = Playhall(GAMES, f"sqlite:///{tmp_path}/hall.db")
    entrance, listener = hall.dialect(counting), listen("127.0.0.1", 0)
    async with (
        hall.running(),
        serving(entrance, entrance.port.endpoint, listener),
        Client(f"http://127.0.0.1:{listener.getsockname()[1]}") as client,
    ):
        await client.emit("how many")
        assert await client.next("games") == len(GAMES)
