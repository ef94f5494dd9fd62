"""An Engine.IO endpoint: it admits clients, holds their links and sweeps their heartbeats."""

import asyncio
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from time import monotonic

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Receive, Scope, Send
from websockets.frames import CloseCode

from playhall.hall.settings import Settings
from playhall.server import denial
from playhall.server.access import Access, Peer
from playhall.server.asgi_socket import AsgiSocket
from playhall.server.denial import Denial
from playhall.server.lag import Lag, LaggedLink
from playhall.server.link import DEAF, Link, Session, Transport
from playhall.server.polling import Polling, Probe, WebSocket
from playhall.server.siblings import Siblings
from playhall.wire.engineio import opening
from playhall.wire.websocket import text_frame

_POLL_HEADERS = Headers({**denial.HEADERS, "content-type": "text/plain; charset=utf-8"}).raw
_OLD_CLIENT = (
    "Unsupported protocol version: this server speaks Engine.IO 4 (EIO=4). "
    "Use a client for Socket.IO 3 or later."
)
_UNKNOWN_SID = (
    "Session ID unknown: it has ended, or it belongs to another node. With several nodes, "
    "long-polling needs sticky routing; WebSocket alone does not."
)


class Endpoint:
    """An ASGI app for both transports. The fast path calls `admit`, then `open` or `probe`."""

    def __init__(
        self,
        start: Callable[[Link, Peer], Session],
        settings: Settings,
        access: Access,
        lag: Lag | None = None,
    ) -> None:
        self.settings = settings
        self.access = access
        self.links: set[Link] = set()
        self.siblings: Siblings | None = None
        self._start = start
        self._lag = lag
        self._polls: dict[str, Polling] = {}
        self._running = False
        self._forget = self._remove  # One bound method for all links.

    @contextmanager
    def running(self) -> Iterator[None]:
        """On the way out, every client is told to come back."""
        self._running = True
        sweeping = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeping.cancel()
            self.deafen()
            for link in list(self.links):
                Link.close(link, CloseCode.SERVICE_RESTART, "The server is restarting.")

    def deafen(self) -> None:
        """Takes nothing more in, not even disconnections. What is on its way still goes out."""
        self._running = False
        for link in self.links:
            link.session = DEAF

    def admit(
        self, transport: str, query: str, host: str | None, headers: Mapping[str, str]
    ) -> Peer | Polling | None:
        """Returns a new client, or the session that a request names, or raises a Denial.

        None is a WebSocket for a session that cannot be upgraded.
        """
        asked = dict(pair.partition("=")[::2] for pair in query.split("&"))
        if not self.access.allows(headers):
            raise Denial(
                403,
                denial.FORBIDDEN,
                "This page's origin is not the server's. Allow it with --origin, "
                "or make the proxy pass the Host header on.",
            )
        if asked.get("EIO") != "4":
            raise Denial(400, denial.UNSUPPORTED_VERSION, _OLD_CLIENT)
        if asked.get("transport") != transport:
            hint = "A proxy may have removed the Upgrade header."
            known = asked.get("transport") == "websocket"
            raise Denial(400, denial.UNKNOWN_TRANSPORT, hint if known else "Transport unknown")
        if "sid" in asked:
            polling = self._polls.get(asked["sid"])
            if polling:
                polling.link.beat(monotonic())
            if transport == "polling" and asked["sid"] not in self._polls:
                raise Denial(400, denial.UNKNOWN_SID, _UNKNOWN_SID)
            return polling
        if not self._running:
            raise Denial(503, denial.BAD_REQUEST, "The server is restarting.")
        address, most = self.access.address(host, headers), self.settings.address_connections
        if address is not None and self.access.links[address] >= most:
            raise Denial(429, denial.FORBIDDEN, f"At most {most} connections from one address.")
        return Peer(address, self.access.believed(headers))

    def open(self, socket: WebSocket, peer: Peer) -> bytes:
        """Gives a client that was just admitted its link. Returns the first frame to write."""
        socket.attach(self._link(socket, peer))
        return text_frame(self._opening(secrets.token_hex(16), upgradable=False))

    def probe(self, socket: WebSocket, admitted: Polling | None) -> None:
        # The official suites expect these to be closed after the handshake, not denied before it.
        if admitted is None:
            socket.close(CloseCode.POLICY_VIOLATION, "Session ID unknown. Is routing sticky?")
        elif admitted.probe or admitted.link.closed:
            socket.close(CloseCode.POLICY_VIOLATION, "This session cannot be upgraded now.")
        else:
            admitted.probe = Probe(admitted, socket)
            socket.attach(admitted.probe)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        over_socket = scope["type"] == "websocket"
        if over_socket:
            await receive()
        try:
            transport, query = "websocket" if over_socket else "polling", scope["query_string"]
            admitted = self.admit(transport, query.decode("latin-1"), *self.access.caller(scope))
            if over_socket:
                await self._socket(admitted).run(receive, send)
                return
            body = await self._poll(admitted, Request(scope, receive))
        except Denial as denied:
            await denied.answer(scope, receive, send)
        else:
            headers = [*_POLL_HEADERS, (b"content-length", b"%d" % len(body))]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": body})

    def _socket(self, admitted: Peer | Polling | None) -> AsgiSocket:
        socket = AsgiSocket(self.settings)
        if isinstance(admitted, Peer):
            socket.write(self.open(socket, admitted))
        else:
            self.probe(socket, admitted)
        return socket

    async def _poll(self, admitted: Peer | Polling | None, request: Request) -> bytes:
        if isinstance(admitted, Polling) and request.method == "POST":
            await admitted.post(request)
            return b"ok"
        if request.method != "GET" or admitted is None:
            raise Denial(
                400, denial.BAD_METHOD, "Open a session and poll with GET; send with POST."
            )
        if isinstance(admitted, Polling):
            return await admitted.get(request.receive)
        sid = (self.siblings.prefix if self.siblings else "") + secrets.token_hex(16)
        polling = self._polls[sid] = Polling(partial(self._polls.pop, sid, None))
        polling.link = self._link(polling, admitted)
        return self._opening(sid, upgradable=True)

    def _link(self, transport: Transport, peer: Peer) -> Link:
        kind = LaggedLink if self._lag else Link
        link = kind(transport, self.settings, peer.address, self._forget)
        if self._lag and isinstance(link, LaggedLink):
            link.delay(self._lag)
        self.links.add(link)
        if peer.address is not None:
            self.access.links[peer.address] += 1
        link.session = self._start(link, peer)
        return link

    def _remove(self, link: Link) -> None:
        self.links.remove(link)
        if link.address is not None:
            self.access.links[link.address] -= 1
            if not self.access.links[link.address]:
                del self.access.links[link.address]

    def _opening(self, sid: str, upgradable: bool) -> bytes:
        limits = self.settings
        return opening(
            sid, upgradable, limits.ping_interval, limits.ping_timeout, limits.message_bytes
        )

    async def _sweep(self) -> None:
        period = min(0.25, self.settings.ping_interval / 20, self.settings.ping_timeout / 10)
        while True:
            await asyncio.sleep(period)
            now = monotonic()
            for link in [each for each in self.links if each.ping_at <= now or each.join_by <= now]:
                link.beat(now)
