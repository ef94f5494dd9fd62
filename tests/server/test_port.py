import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route

from playhall.hall.settings import Settings
from playhall.server.access import Access, address_of
from playhall.server.endpoint import Endpoint
from playhall.server.link import DEAF
from playhall.server.port import Port
from playhall.server.routes.secret import is_direct

POLL = "/socket.io/?EIO=4&transport=polling"


async def ask(path, static=None, origins=(), method="GET", **headers):
    endpoint = Endpoint(lambda link, peer: DEAF, Settings(), Access(origins))
    routes = [
        Route("/", lambda request: PlainTextResponse("built in")),
        Route("/who", lambda request: PlainTextResponse(str(address_of(request)))),
        Route("/direct", lambda request: PlainTextResponse(str(is_direct(request)))),
    ]
    transport = httpx.ASGITransport(Port(endpoint, routes, static))
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    async with httpx.AsyncClient(transport=transport, base_url="http://game.test") as http:
        with endpoint.running():
            return await http.request(method, path, headers=named)


async def test_the_operators_files_come_before_the_routes(tmp_path):
    assert (await ask("/", tmp_path)).text == "built in"
    (tmp_path / "index.html").write_text("mine")
    assert (await ask("/", tmp_path)).text == "mine"
    assert (await ask("/who", tmp_path, x_forwarded_for="203.0.113.9")).text == "203.0.113.9"


@pytest.mark.parametrize(
    "path", ["/.env", "/.git/config", "/%2e%2e/outside", "/link", "/a%00", "/" + "x" * 5000]
)
async def test_hidden_and_outside_files_are_not_served(tmp_path, path):
    folder = tmp_path / "public"
    (folder / ".git").mkdir(parents=True)
    for file in (folder / ".env", folder / ".git/config", tmp_path / "outside"):
        file.write_text("secret")
    (folder / "link").symlink_to(tmp_path / "outside")
    assert (await ask(path, folder)).status_code == 404


@pytest.mark.parametrize("place", ["socket.io.js", "socket.io/socket.io.js"])
async def test_the_client_library_is_the_operators_or_else_the_official_one(tmp_path, place):
    response = await ask("/socket.io/socket.io.js", tmp_path)
    assert response.is_redirect
    assert response.headers["location"].startswith("https://cdn.socket.io/4.")
    (tmp_path / "socket.io").mkdir()
    (tmp_path / place).write_text("var io;")
    assert (await ask("/socket.io/socket.io.js", tmp_path)).text == "var io;"


async def test_another_origin_is_refused_by_default():
    response = await ask(POLL, origin="https://friend.test")
    assert (response.status_code, "--origin" in response.text) == (403, True)
    assert "access-control-allow-origin" not in response.headers
    assert (await ask(POLL, origin="http://game.test")).status_code == 200


async def test_a_listed_origin_gets_cors_headers_with_credentials():
    friend = "https://friend.test"
    response = await ask(POLL, origins=[friend], origin=friend)
    assert response.headers["access-control-allow-origin"] == friend
    assert response.headers["access-control-allow-credentials"] == "true"
    preflight = await ask(
        POLL, None, [friend], "OPTIONS", origin=friend, access_control_request_method="POST"
    )
    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (
        200,
        friend,
    )


@pytest.mark.parametrize(
    ("origin", "believed"), [("game.test", True), ("friend.test", True), ("anyone.test", False)]
)
async def test_a_page_that_only_the_wildcard_lets_in_has_no_cookies(origin, believed):
    endpoint = Endpoint(lambda link, peer: DEAF, Settings(), Access(["*", "http://friend.test"]))
    headers = {"host": "game.test", "origin": f"http://{origin}", "cookie": "session=1"}
    with endpoint.running():
        peer = endpoint.admit("websocket", "EIO=4&transport=websocket", None, headers)
    assert ("cookie" in peer.headers) == believed


@pytest.mark.parametrize(("name", "direct"), [("localhost", "True"), ("game.test", "False")])
async def test_a_request_for_a_public_name_is_not_the_operators(name, direct):
    assert (await ask("/direct", host=name)).text == direct


async def test_any_origin_may_be_let_in_but_never_with_credentials():
    response = await ask(POLL, origins=["*"], origin="https://anyone.test")
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, "*")
    assert "access-control-allow-credentials" not in response.headers


@pytest.mark.parametrize("path", ["/", POLL])
async def test_a_domain_that_was_pointed_at_this_machine_gets_neither_pages_nor_polls(path):
    endpoint = Endpoint(lambda link, peer: DEAF, Settings(), Access())
    transport = httpx.ASGITransport(Port(endpoint))
    async with httpx.AsyncClient(transport=transport, base_url="http://game.test:8000") as http:
        with endpoint.running():
            assert (await http.get(path)).status_code == 403


@pytest.mark.parametrize("method", ["GET", "OPTIONS"])
async def test_the_server_is_left_no_session_id_to_log(method):
    friend, logged = "https://friend.test", []
    endpoint = Endpoint(lambda link, peer: DEAF, Settings(), Access([friend]))
    mounted = Starlette(routes=[Mount("/games", Port(endpoint))])

    async def server(scope, receive, send):
        async def logging(message):
            logged.append(scope["query_string"])
            await send(message)

        await mounted(scope, receive, logging)

    headers = {"origin": friend, "access-control-request-method": "POST"}
    async with httpx.AsyncClient(transport=httpx.ASGITransport(server)) as http:
        await http.request(method, f"http://game.test/games{POLL}&sid=abc", headers=headers)
    assert set(logged) == {b""}
