"""Behind a real nginx."""

import asyncio
import json
import shutil
import socket
from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.support.clients import TRANSPORTS, Client, run_node
from tests.support.links import Closed, SocketLink
from tests.support.server import Server
from tests.support.services import Service

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX, reason="Needs nginx: apt install nginx-light.")

FORWARD = """
proxy_http_version 1.1;
proxy_set_header Host $host;
proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
"""
UPGRADE = 'proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";'

BURST = """
import { io } from "socket.io-client";
const socket = io(process.argv[1], { auth: { name: "Ann" } });
const numbers = [];
socket.on("event", ({ data }) => numbers.push(data.number));
await new Promise((go) => socket.io.engine.once("upgradeError", go));
await socket.emitWithAck("create", { game: "toolbox" });
await socket.emitWithAck("act", { action: "burst", args: { events: 100 } });
console.log(JSON.stringify([socket.io.engine.transport.name, numbers]));
socket.close();
"""


class Nginx(Service):
    def __init__(self, server, directives):
        self.location = f"proxy_pass {server.url}; {directives}"

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def prepare(self):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events { worker_connections 1000; } "
            f"http {{ access_log off; {' '.join(f'{kind}_temp_path {kind};' for kind in kinds)} "
            f"server {{ listen 127.0.0.1:{self.port}; location / {{ {self.location} }} }} }}"
        )

    def command(self):
        return [NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def test_polling_delivers_everything_when_a_proxy_strips_the_upgrade(served):
    with Nginx(served, "") as nginx:
        assert json.loads(run_node(BURST, nginx.url)) == ["polling", list(range(1, 101))]


def test_the_heartbeat_is_quicker_than_the_patience_of_nginx(served):
    with socket.create_connection(("127.0.0.1", served.port)) as link:
        link.sendall(b"GET /socket.io/?EIO=4&transport=polling HTTP/1.0\r\n\r\n")
        answer = link.makefile().read()
    assert json.loads(answer[answer.index("{") :])["pingInterval"] < 60_000 / 2


async def test_idle_players_stay_seated_for_longer_than_nginx_waits(toolbox):
    """Both nginx's 60 s and our 25 s are scaled down."""
    with (
        Server(toolbox, "--ping-interval", 0.3, "--ping-timeout", 60) as server,
        Nginx(server, f"{FORWARD} {UPGRADE} proxy_read_timeout 4s;") as nginx,
    ):

        async def idle(transport):
            async with Client(nginx.url, {"name": "Ann"}, transport) as ann:
                await ann.call("create", {"game": "toolbox"})
                await asyncio.sleep(5)
                return ann.all("disconnect"), await ann.act("add")

        assert await asyncio.gather(*map(idle, TRANSPORTS)) == [([], {"ok": True})] * 2


async def test_each_player_behind_a_trusted_proxy_has_limits_of_their_own():
    async def enter(host, **headers):
        connector = aiohttp.TCPConnector(local_addr=(host, 0))
        http = await stack.enter_async_context(aiohttp.ClientSession(connector=connector))
        try:
            address = f"{nginx.url}/socket.io/?EIO=4&transport=websocket"
            link = SocketLink(await http.ws_connect(address, headers=headers, origin=nginx.url))
        except aiohttp.WSServerHandshakeError as error:
            raise Closed(error.status, "") from None
        await link.join()
        return link

    limits = ("--address-connections", 1, "--address-guests", 1, "--trusted-proxy", "127.0.0.1")
    async with AsyncExitStack() as stack:
        server = stack.enter_context(Server(*limits))
        nginx = stack.enter_context(Nginx(server, FORWARD + UPGRADE))
        links = await asyncio.gather(*(enter(f"127.0.1.{n}") for n in range(1, 101)))
        for forged in ("203.0.113.1", "127.0.0.1"):
            with pytest.raises(Closed, match="429"):
                await enter("127.0.1.1", **{"X-Forwarded-For": forged})
        assert (await links[0].call("ping"))["ok"]
