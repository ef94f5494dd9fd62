"""Listening: a socket, and uvicorn on it with the fast path."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from functools import partial
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from playhall.server.arrivals import Arrivals
from playhall.server.doorway import Doorway
from playhall.server.endpoint import Endpoint
from playhall.server.port import PATH
from playhall.server.trays import Trays
from playhall.server.turnstile import Turnstile

BACKLOG = 4096
KEEP_ALIVE_SECONDS = 75
"""Longer than proxies and clients keep a connection idle, so that no poll races its closing."""
STUCK_SECONDS = 120


def listen(host: str, port: int, reuse_port: bool = False) -> socket.socket:
    """Raises OSError. A name with several addresses, such as localhost, means its IPv4 one."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    listener = socket.create_server(
        address,
        family=family,
        backlog=BACKLOG,
        reuse_port=reuse_port,
        dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
    )
    # Connections inherit this. Without it the kernel holds megabytes of stale views for a slow
    # client before we notice.
    with suppress(AttributeError, OSError):
        # conda's Python lacks the name, as it is built against old headers.
        unsent = 25 if sys.platform == "linux" else socket.TCP_NOTSENT_LOWAT
        listener.setsockopt(socket.IPPROTO_TCP, unsent, 32768)
    # Closing a socket waits until all is sent, which is for ever if the client does not read.
    with suppress(AttributeError, OSError):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(STUCK_SECONDS * 1000))
    # asyncio's own loop would not set this on sockets of a listener that it did not make.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The caller decides when to stop, since several of these may share a process."""
        yield


@asynccontextmanager
async def serving(
    app: ASGIApp, endpoint: Endpoint | None, listener: socket.socket, path: str = PATH
) -> AsyncIterator[None]:
    """WebSockets at `path` go straight to `endpoint`. Without one, they go through `app`."""
    http: Any = "auto"
    ws: Any = "auto"
    if endpoint:
        turnstile = Turnstile(endpoint.access, endpoint.settings.address_connections)
        doorway = partial(Doorway, endpoint, Trays(), turnstile, path)

        def accepted(**state: Any) -> Doorway:
            arrivals.accept_waiting()
            return doorway(False, **state)

        http, ws = accepted, partial(doorway, True)
    config = uvicorn.Config(
        app,
        http=http,
        ws=ws,
        interface="asgi3",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=3,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    passed_on: AbstractContextManager[None] = nullcontext()
    if endpoint:
        state = {"config": config, "server_state": server.server_state, "app_state": {}}
        arrivals = Arrivals(listener, partial(doorway, False, **state))
        if endpoint.siblings:
            passed_on = endpoint.siblings.receiving(arrivals.adopt)
    try:
        with passed_on:
            yield
    finally:
        server.should_exit = True
        await task
