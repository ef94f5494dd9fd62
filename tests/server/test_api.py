import asyncio

import httpx
import pytest

from tests.support.clients import Client
from tests.support.docs import blocks
from tests.support.server import Server
from tests.support.stores import postgres, url  # noqa: F401


@pytest.fixture(scope="module")
def http():
    with (
        Server("--address-requests", 3) as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as http,
    ):
        yield http


def test_games_are_described(http):
    games = {game["name"]: game for game in http.get("/api/games").json()}
    assert (games["tictactoe"]["max_seats"], games["tictactoe"]["characters"]) == (2, [])
    assert games["rps"]["options"]["$defs"]["Options"]["properties"]["wins"]["default"] == 3


@pytest.mark.parametrize(
    ("path", "status", "error"),
    [
        ("leaderboard/chess", 404, "unknown_game"),
        ("leaderboard/rps?by=luck", 400, "bad_request"),
        ("players/nobody", 404, "not_found"),
        ("players/%00%ff/matches", 404, "not_found"),
        ("players/abc/matches?after=x", 400, "bad_request"),
    ],
)
def test_a_bad_request_gets_a_status_and_a_code(http, path, status, error):
    response = http.get(f"/api/{path}")
    assert (response.status_code, response.json()["error"]) == (status, error)


def test_each_address_behind_a_proxy_has_a_limit_of_its_own(http):
    def status(address):
        return http.get("/api/games", headers={"x-forwarded-for": address}).status_code

    assert 429 in [status("192.0.2.1") for _ in range(20)]
    assert status("192.0.2.2") == 200


async def test_a_ranked_match_shows_in_every_record_and_survives_kill_9(url, capsys):  # noqa: F811
    def get(path):
        return httpx.get(f"{server.url}/api/{path}", trust_env=False, timeout=60).json()

    with Server("--store", url) as server:
        async with (
            Client(server.url, {"name": "Ann"}) as ann,
            Client(server.url, {"name": "Bob"}) as bob,
        ):
            code = (await ann.call("create", {"game": "rps"}))["code"]
            assert [room["code"] for room in get("rooms?game=rps")["rooms"]] == [code]
            await ann.call("leave")
            await ann.call("register", {"username": "Ann", "password": "open sesame"})
            for client in (ann, bob):
                await client.call("queue", {"game": "tictactoe", "ranked": True})
            await asyncio.gather(ann.next("state"), bob.next("state"))
            await bob.call("leave")
            server.kill()
        server.start()
        first, second = get("leaderboard/tictactoe")
        assert (first["name"], first["wins"], second["losses"]) == ("Ann", 1, 1)
        assert first["rating"] > 1500 > second["rating"]
        assert get(f"players/{first['id']}")["games"][0]["ratings"][0][1] == first["rating"]
        assert get(f"players/{second['id']}/matches")["matches"][0]["outcome"] == "loss"
        (example,) = blocks("docs/http-api.md", "python")
        exec(example.replace("http://127.0.0.1:8000", server.url), {})
        assert "Ann 1658" in capsys.readouterr().out
        async with Client(server.url, {"username": "ann", "password": "open sesame"}) as again:
            assert (await again.next("welcome"))["player"]["id"] == first["id"]
