"""The admin page and its API."""

import httpx
import pytest
from playwright.sync_api import expect

from playhall.store import Store, players, sanctions
from playhall.store.batch import NewGuest
from playhall.store.sanctions import Sanction
from tests.support.browser import PHONE, chromium
from tests.support.clients import Client
from tests.support.server import Server

SECRET = "the operator's own secret"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server():
    with Server(env={"PLAYHALL_ADMIN_SECRET": SECRET}) as running:
        yield running


@pytest.fixture
def api(server):
    headers = {"authorization": f"Bearer {SECRET}"}
    with httpx.Client(base_url=f"{server.url}/admin/api", headers=headers, timeout=30) as client:
        yield client


def test_a_short_secret_stops_the_server():
    with pytest.raises(RuntimeError, match="playhall: The admin secret needs at least 16"):
        Server("--admin-secret", "admin").__enter__()


@pytest.mark.parametrize("path", ["overview", "rooms", "players", "sanctions"])
def test_only_the_header_opens_the_api(server, path):
    url, method = f"{server.url}/admin/api/{path}", "POST" if path == "sanctions" else "GET"
    what_a_form_can_send = {"params": {"secret": SECRET}, "data": {"secret": SECRET}}
    assert httpx.request(method, url, **what_a_form_can_send).status_code == 401
    assert httpx.request(method, url, auth=("admin", SECRET)).status_code == 401
    assert httpx.request(method, url, headers={"authorization": "Bearer no"}).status_code == 401


async def test_rooms_are_shown_without_their_state(server, api):
    async with Client(server.url, {"name": "Ann"}) as ann, Client(server.url, {"name": "Bo"}) as bo:
        code = (await ann.call("create", {"game": "rps", "private": True}))["code"]
        await bo.call("join", {"code": code})
        await ann.act("throw", hand="scissors")
        answer = api.get("rooms", params={"q": f" {code.lower()} "})
    (room,) = answer.json()["rooms"]
    assert [seat["name"] for seat in room["seats"]] == ["Ann", "Bo"]
    assert "scissors" not in answer.text


async def test_a_ban_sends_the_player_away(server, api):
    async with Client(server.url, {"name": "Eve"}) as eve:
        player = (await eve.next("welcome"))["player"]["id"]
        ruling = {"player": player, "kind": "ban", "reason": "Spam", "seconds": 3600}
        assert api.post("sanctions", json=ruling).is_success
        assert "Spam" in (await eve.next("goodbye"))["message"]
    assert f"imposed the ban of player {player}" in server.log


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (b'{"player": "nobody", "kind": "ban"}', "not_found"),
        (b'{"player": "nobody", "kind": "hang"}', "bad_request"),
        (b'{"player": "nobody", "kind": "ban", "seconds": 1e300}', "bad_request"),
        (b"\xff", "bad_request"),
        (b'{"player": ' + b"[" * 4000, "bad_request"),
        (b" " * 10_000, "too_large"),
    ],
    ids=range(6),
)
def test_a_bad_ruling_is_refused(api, body, error):
    assert api.post("sanctions", content=body).json()["error"] == error


def test_an_operator_signs_in_clears_a_flag_and_mutes(server, api):
    store = Store(f"sqlite:///{server.folder}/playhall.db")
    store.write(players.add_guests, [NewGuest("mal", MARKUP, b"hash")])
    store.write(sanctions.impose, [Sanction("mal", "flag", MARKUP)])
    store.close()
    with chromium() as browser:
        page = browser.open(f"{server.url}/admin", PHONE)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.get_by_label("Secret").fill("wröng 中")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not the secret.")
        page.get_by_label("Secret").fill(f" {SECRET} ")
        page.keyboard.press("Enter")
        listed = page.get_by_role("list", name="Players")
        expect(listed).to_contain_text(f"Flagged {MARKUP}")
        expect(page.get_by_role("figure")).to_have_count(7)
        listed.get_by_role("button", name="Mute").click()
        page.get_by_label("Reason").fill("Shouting")
        page.get_by_role("dialog").get_by_role("button", name="Mute").click()
        expect(listed).to_contain_text("Shouting")
        listed.get_by_role("button", name="Clear").click()
        expect(listed).to_have_text("Nobody.")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert not [url for url in asked if "operator" in url]
        assert page.context.cookies() == []
        page.get_by_role("button", name="Sign out").click()
        page.reload()
        expect(page.get_by_label("Secret")).to_be_visible()
    (row,) = api.get("players", params={"q": "mal"}).json()["players"]
    assert [(each["kind"], each["reason"]) for each in row["sanctions"]] == [("mute", "Shouting")]
