"""deploy/nginx.conf in a real nginx, with TLS and two nodes. Only addresses and paths differ."""

import shutil
import socket
import ssl
import subprocess
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import httpx
import pytest
import socketio

from tests.support.docs import ROOT
from tests.support.server import Server
from tests.support.services import Postgres, Redis, Service, free_port

SECRET = "the operator's own secret"
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=playhall "
    "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)


class Nginx(Service):
    def __init__(self, nodes):
        self.nodes = nodes

    def prepare(self):
        self._program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
        if not self._program:
            pytest.skip("nginx is not installed: apt-get install nginx openssl")
        self.folder.chmod(0o755)
        (tls := self.folder / "tls").mkdir()
        subprocess.run(CERTIFICATE.split(), cwd=tls, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=tls / "fullchain.pem")
        self.url, self.plain_port = f"https://127.0.0.1:{self.port}", free_port()
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        text = (ROOT / "deploy/nginx.conf").read_text()
        for shipped, here in {
            "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            "node1:8000": f"127.0.0.1:{self.nodes[0].port}",
            "node2:8000": f"127.0.0.1:{self.nodes[1].port}",
            "\nhttp {": "\nhttp {" + "".join(f"{kind}_temp_path {kind};" for kind in kinds),
        }.items():
            assert shipped in text
            text = text.replace(shipped, here)
        (self.folder / "nginx.conf").write_text(text)

    def command(self):
        return [self._program, "-p", self.folder, "-c", "nginx.conf", "-g", "daemon off; pid pid;"]

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5):
            return True
        return False


@pytest.fixture(scope="module")
def nginx():
    with Postgres() as postgres, Redis() as redis:
        shared = ("--store", postgres.database(), "--redis", redis.url, "--admin-secret", SECRET)
        options = (*shared, "--trusted-proxy", "127.0.0.1", "--lease-seconds", 30)
        with Server(*options) as one, Server(*options) as two, Nginx([one, two]) as proxy:
            yield proxy


@asynccontextmanager
async def player(nginx, number, transports):
    """A stock client with a loopback address of its own, on a page of the hall."""
    connector = aiohttp.TCPConnector(ssl=nginx.trust, local_addr=(f"127.0.0.{number + 2}", 0))
    async with aiohttp.ClientSession(connector=connector) as session:
        client = socketio.AsyncClient(http_session=session, reconnection=False, handle_sigint=False)
        how = {"auth": {"name": "Ann"}, "transports": transports, "wait_timeout": 30}
        await client.connect(nginx.url, {"Origin": nginx.url}, **how)
        try:
            yield client
        finally:
            await client.disconnect()


def connected(node):
    return float(httpx.get(f"{node.url}/metrics").text.split("\nplayhall_players ")[1].split()[0])


@pytest.mark.parametrize("transports", [["polling"], ["websocket"], ["polling", "websocket"]])
async def test_players_on_both_nodes_play_each_other(nginx, transports):
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(player(nginx, n, transports)) for n in range(30)]
        assert Counter(client.transport() for client in clients) == {transports[-1]: 30}
        assert all(map(connected, nginx.nodes))
        for ann, bo in zip(clients[::2], clients[1::2], strict=True):
            code = (await ann.call("create", {"game": "tictactoe"}))["code"]
            assert (await bo.call("join", {"code": code}))["ok"]
            for mover, cell in ((ann, 0), (bo, 4)):
                assert (await mover.call("act", {"action": "place", "args": {"cell": cell}}))["ok"]


def test_pages_pass_and_metrics_do_not(nginx):
    with httpx.Client(base_url=nginx.url, verify=nginx.trust, timeout=30) as browser:
        assert browser.get("/healthz").json()["ok"]
        assert browser.get("/sdk/client.js").headers["content-encoding"] == "gzip"
        assert browser.get("/metrics").status_code == 404
        overview = browser.get("/admin/api/overview", headers={"authorization": f"Bearer {SECRET}"})
        assert len(overview.json()["nodes"]) == 2
    moved = httpx.get(f"http://127.0.0.1:{nginx.plain_port}/r/ABC")
    assert moved.headers["location"] == "https://127.0.0.1/r/ABC"


def test_forged_forwarding_headers_count_for_nothing(nginx):
    with httpx.Client(base_url=nginx.url, verify=nginx.trust, timeout=30) as browser:
        elsewhere = {"origin": "https://other.example", "x-forwarded-host": "other.example"}
        opening = browser.get("/socket.io/?EIO=4&transport=polling", headers=elsewhere)
        assert opening.status_code == 403
    guesser = httpx.HTTPTransport(verify=nginx.trust, local_address="127.0.0.200")
    with httpx.Client(base_url=nginx.url, transport=guesser, timeout=30) as browser:
        tries = [
            {"authorization": "Bearer no", "x-forwarded-for": f"10.0.0.{n}"} for n in range(30)
        ]
        assert 429 in [browser.get("/admin/api/rooms", headers=h).status_code for h in tries]


@pytest.mark.parametrize("transports", [["polling"], ["websocket"]])
async def test_one_node_serves_everyone_while_the_other_is_down(nginx, transports):
    nginx.nodes[0].stop()
    for number in range(8):
        async with player(nginx, number, transports) as client:
            assert (await client.call("create", {"game": "rps"}))["ok"]
