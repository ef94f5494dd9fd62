"""An application that echoes, on each transport."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial

import pytest
from msgspec import Raw

from playhall.hall.settings import Settings
from playhall.protocol.errors import Refusal
from playhall.server.access import Access
from playhall.server.endpoint import Endpoint
from playhall.server.listener import listen, serving
from playhall.server.port import Port
from playhall.server.sockets import Socket, Sockets
from tests.support.links import open_link

ways = pytest.mark.parametrize("way", ["fast", "asgi", "polling"])
sockets = pytest.mark.parametrize("way", ["fast", "asgi"])


class Echo(Socket):
    def __init__(self, host):
        self.host = host
        host.sockets.append(self)

    def on_connect(self, auth, peer):
        if b"nobody" in auth:
            raise Refusal("bad_token", "Not you.")
        self.accept()
        self.emit("auth", Raw(auth))

    def on_event(self, name, arguments, reply, attachments):
        if name == "bug":
            raise ZeroDivisionError
        if reply:
            self.ack(reply, *arguments, attachments=attachments)
        else:
            self.emit(name, *arguments, attachments=attachments)

    def on_drain(self):
        self.emit("drained")

    def on_disconnect(self):
        self.host.gone.put_nowait(self.namespace)


class Host:
    def __init__(self):
        self.sockets = []
        self.gone = asyncio.Queue()

    @asynccontextmanager
    async def link(self):
        async with open_link(self.url, self.transport) as link:
            await link.send("40")
            await link.event("auth")
            yield link


@asynccontextmanager
async def echoing(way, lag=None, patience=60, **settings):
    host = Host()
    application = dict.fromkeys(["/", "/other"], partial(Echo, host))
    start = partial(Sockets, application, patience=patience)
    endpoint = host.endpoint = Endpoint(start, Settings(**settings), Access(), lag)
    listener = listen("127.0.0.1", 0)
    host.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    host.transport = "polling" if way == "polling" else "websocket"
    async with serving(Port(endpoint), None if way == "asgi" else endpoint, listener):
        with endpoint.running():
            yield host


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.005)
