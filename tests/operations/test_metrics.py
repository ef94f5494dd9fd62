"""/metrics, /healthz and /livez: what they say, and to whom."""

import socket
import time

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from playhall.server.routes.secret import TRIES_A_MINUTE
from tests.support.clients import Client
from tests.support.docs import ROOT
from tests.support.server import Server
from tests.support.services import Postgres

SECRET = "a secret for prometheus"


@pytest.fixture(scope="module")
def server():
    with Server("--metrics-secret", SECRET) as running:
        yield running


def families(server):
    return list(text_string_to_metric_families(httpx.get(f"{server.url}/metrics").text))


def scrape(server):
    samples = [sample for family in families(server) for sample in family.samples]
    return {(s.name.removeprefix("playhall_"), *s.labels.values()): s.value for s in samples}


def from_afar(url, address="203.0.113.1", secret=None):
    headers = {"authorization": f"Bearer {secret}"} if secret else {}
    return httpx.get(url, headers={"x-forwarded-for": address, **headers})


async def test_play_shows_in_the_figures_and_adds_no_series(server):
    before = scrape(server)
    async with (
        Client(server.url, {"name": "Ann"}) as ann,
        Client(server.url, {"name": "Bo"}) as bo,
        Client(server.url, {"name": "Cy"}) as cy,
    ):
        await ann.call("queue", {"game": "rps"})
        assert scrape(server)["queued", "rps", "false"] == 1
        await bo.call("queue", {"game": "rps"})
        await bo.next("state")
        await bo.call("leave")
        await bo.call("queue", {"game": "no such game"})
        await cy.call("queue", {"game": "arena"})
        await cy.act("steer", dx=1, dy=1)
        await cy.next("state", lambda state: state["tick"] > 0)
        after = scrape(server)
    assert after.keys() == before.keys()
    assert after["players",] == after["links",] == 3
    assert after["rooms", "arena", "playing"] == 1
    assert after["queue_wait_seconds_count", "rps", "false"] == 2
    assert after["matches_total", "rps", "forfeit"] == 1
    assert after["refusals_total", "unknown_game"] == 1
    assert after["tick_seconds_count", "arena"] > 0
    assert after["commit_seconds_count",] > 0
    assert ("tick_seconds_bucket", "arena", "0.016") in after


def test_the_manual_lists_every_metric(server):
    page = (ROOT / "docs/operations.md").read_text()
    ours = [family.name for family in families(server) if family.name.startswith("playhall_")]
    assert [name for name in ours if f"`{name}" not in page] == []


def test_whoever_came_through_a_proxy_needs_the_secret(server):
    url = f"{server.url}/metrics"
    assert from_afar(url).status_code == 401
    assert from_afar(url, "127.0.0.1").status_code == 401
    assert httpx.get(url, headers={"via": "1.1 proxy"}).status_code == 401
    assert from_afar(url, secret=SECRET).status_code == 200
    with socket.create_connection(("127.0.0.1", server.port)) as bare_nginx:
        bare_nginx.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        assert b" 401 " in bare_nginx.recv(100)


def test_guessing_the_secret_shuts_out_only_that_address(server):
    url, guesser = f"{server.url}/metrics", "203.0.113.2"
    answers = [from_afar(url, guesser, "guess").status_code for _ in range(3 * TRIES_A_MINUTE)]
    assert answers[0] == 401
    assert 429 in answers
    assert from_afar(url, "203.0.113.3", SECRET).status_code == 200


def test_without_secrets_there_is_no_way_in():
    with Server(env={"PLAYHALL_ADMIN_SECRET": " "}) as server:
        assert from_afar(f"{server.url}/metrics", secret="anything").status_code == 403
        assert httpx.get(f"{server.url}/admin").status_code == 404
        assert httpx.get(f"{server.url}/admin/api/overview").status_code == 404


def test_a_node_without_its_store_is_alive_but_not_ready():
    with Postgres() as postgres:
        url = postgres.database().replace("playhall@", "playhall:hunter2@")
        with Server("--store", url) as server:
            postgres.stop()
            deadline = time.monotonic() + 60
            while (health := httpx.get(f"{server.url}/healthz")).is_success:
                assert time.monotonic() < deadline
                time.sleep(0.05)
            assert "store" in health.json()["problems"][0]
            assert "hunter2" not in health.text + server.log
            outside = from_afar(f"{server.url}/healthz")
            assert outside.status_code == 503
            assert outside.json()["problems"] == ["The store cannot be used."]
            assert httpx.get(f"{server.url}/livez").status_code == 200
            assert scrape(server)["ready",] == 0
