"""Socket.IO over a link. An application is a subclass of `Socket` for each of its namespaces."""

import asyncio
import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from time import monotonic

from msgspec import Raw

from playhall.protocol.errors import Refusal
from playhall.server.access import Peer
from playhall.server.link import Link, Session
from playhall.wire import bounds, socketio
from playhall.wire.engineio import Malformed
from playhall.wire.socketio import MAIN, Packet
from playhall.wire.websocket import text_frame

JOIN_SECONDS = 45


class Socket:
    """One client in one namespace. Override the `on_` methods, and call the others."""

    __slots__ = ("_session", "congested", "link", "namespace")

    _session: "Sockets | None"
    link: Link
    namespace: str
    congested: bool
    """The client is behind with reading. `on_drain` follows when it has caught up."""

    def on_connect(self, auth: bytes, peer: Peer) -> None:
        """`auth` is a JSON object. Call `accept` or `reject`, now or later, or raise a Refusal."""
        self.accept()

    def on_event(
        self, name: str, arguments: list[Raw], reply: bytes, attachments: Sequence[bytes]
    ) -> None:
        """An event within all limits. `reply` is its ack id, or empty. May raise a Refusal."""

    def on_refused(self, name: str, reply: bytes, why: Refusal) -> None:
        """An event that was past a limit, or for which `on_event` raised."""

    def on_flood(self) -> None:
        """Comes before `on_refused` for each event over the rate limit."""

    def on_expel(self, why: Refusal) -> None:
        """The last chance to write, before the link is closed for passing a limit."""

    def on_drain(self) -> None:
        pass

    def on_disconnect(self) -> None:
        """Comes once, never from within a call of yours, and not when the server stops."""

    def shortcut(self, packet: bytes) -> bool:
        """May take a raw packet for the main namespace, with its bounds unchecked, and say so."""
        return False

    def accept(self) -> None:
        if self._session:
            self._session.joined()
            self._send(socketio.CONNECT, b"", {"sid": secrets.token_hex(10)})

    def reject(self, why: Refusal) -> None:
        if self._session:
            data = {"error": why.code, "message": why.message}
            self._send(socketio.CONNECT_ERROR, b"", {"message": why.code, "data": data})
            self._session.remove(self)

    def emit(self, name: str, *values: object, attachments: Sequence[bytes] = ()) -> None:
        self._send(socketio.EVENT, b"", (name, *values), attachments)

    def ack(self, reply: bytes, *values: object, attachments: Sequence[bytes] = ()) -> None:
        if reply:
            self._send(socketio.ACK, reply, values, attachments)

    def close(self) -> None:
        """Disconnects the client, which will not reconnect by itself."""
        if session := self._session:
            self.link.write(
                text_frame(socketio.encode(Packet(socketio.DISCONNECT, self.namespace)))
            )
            session.remove(self)
            if not session.sockets:
                self.link.close()

    def _send(
        self, kind: int, reply: bytes, values: object, attachments: Sequence[bytes] = ()
    ) -> None:
        if self._session:
            self.link.write(socketio.frames(kind, self.namespace, reply, values, attachments))


Application = Mapping[str, Callable[[], Socket]]
"""Makes the sockets of each namespace."""


class Sockets(Session):
    """The sockets that share one link."""

    __slots__ = (
        "_application",
        "_greeted",
        "_link",
        "_main",
        "_partial",
        "_patience",
        "_peer",
        "sockets",
    )

    def __init__(
        self, application: Application, link: Link, peer: Peer, patience: float = JOIN_SECONDS
    ) -> None:
        self.sockets: tuple[Socket, ...] = ()
        self._application = application
        self._greeted = False
        self._link = link
        self._peer: Peer | None = peer
        self._patience = patience
        self._main: Socket | None = None
        """The socket of the main namespace, unless attachments are due."""
        self._partial: tuple[Packet, list[bytes], Refusal | None] | None = None
        link.join_by = monotonic() + patience

    def message(self, packet: bytes) -> None:
        if self._main is None or not self._main.shortcut(packet):
            self.excess(packet, None)

    def excess(self, packet: bytes, why: Refusal | None) -> None:
        if self._partial:
            raise Malformed("An attachment is missing.")
        decoded = socketio.decode(packet)
        if not self._greeted and decoded.kind != socketio.CONNECT:
            raise Malformed("The first Socket.IO packet must be a CONNECT.")
        self._greeted = True
        if decoded.attachments:
            self._partial, self._main = (decoded, [], why), None
        else:
            self._dispatch(decoded, (), why)

    def binary(self, data: bytes) -> None:
        if self._partial is None:
            raise Malformed("Binary data must follow the packet that announces it.")
        packet, attachments, why = self._partial
        attachments.append(data)
        if len(packet.data) + sum(map(len, attachments)) > self._link.settings.message_bytes:
            self._link.oversized()
        elif len(attachments) == packet.attachments:
            self._partial, self._main = None, self._find(MAIN)
            self._dispatch(packet, attachments, why)

    def warn(self, why: Refusal) -> None:
        for socket in self.sockets:
            socket.on_expel(why)

    def congest(self, congested: bool) -> None:
        for socket in self.sockets:
            socket.congested = congested
            if not congested:
                asyncio.get_running_loop().call_soon(socket.on_drain)

    def end(self) -> None:
        for socket in self.sockets:
            self.remove(socket)

    def joined(self) -> None:
        self._link.join_by = math.inf
        if len(self.sockets) == len(self._application):
            self._peer = None  # Its headers outweigh all else that a connection holds.

    def remove(self, socket: Socket) -> None:
        socket._session = None
        self.sockets = tuple(other for other in self.sockets if other is not socket)
        if socket is self._main:
            self._main = None
        if not self.sockets:
            self._link.join_by = min(self._link.join_by, monotonic() + self._patience)
        asyncio.get_running_loop().call_soon(socket.on_disconnect)

    def _find(self, namespace: str) -> Socket | None:
        for socket in self.sockets:
            if socket.namespace == namespace:
                return socket
        return None

    def _dispatch(self, packet: Packet, attachments: Sequence[bytes], why: Refusal | None) -> None:
        socket = self._find(packet.namespace)
        if packet.kind in (socketio.EVENT, socketio.BINARY_EVENT):
            name = socketio.event_name(packet.data)
            # An event may cross the server's own disconnect, so one without a socket is no fault.
            if socket:
                self._event(socket, name, packet, attachments, why)
        elif packet.kind == socketio.CONNECT:
            if socket is None:
                self._connect(packet, why)
        elif packet.kind == socketio.DISCONNECT:
            if socket:
                self.remove(socket)
        elif packet.kind == socketio.CONNECT_ERROR:
            raise Malformed("Only a server sends CONNECT_ERROR.")

    def _event(
        self,
        socket: Socket,
        name: str,
        packet: Packet,
        attachments: Sequence[bytes],
        why: Refusal | None,
    ) -> None:
        if why:
            socket.on_flood()
            socket.on_refused(name[:40], packet.reply, why)
            return
        try:
            arguments = socketio.arguments(packet.data, self._link.settings.message_depth)
            socket.on_event(name, arguments, packet.reply, attachments)
        except Refusal as refusal:
            socket.on_refused(name[:40], packet.reply, refusal)

    def _connect(self, packet: Packet, why: Refusal | None) -> None:
        link, make = self._link, self._application.get(packet.namespace)
        if make is None:
            error = {"message": "Invalid namespace"}
            link.write(socketio.frames(socketio.CONNECT_ERROR, packet.namespace, b"", error))
            return
        socket = make()
        socket._session, socket.link, socket.congested = self, link, link.congested
        socket.namespace = packet.namespace
        self.sockets += (socket,)
        self._main = self._find(MAIN)
        auth = b"{}" if packet.data in (b"", b"null") else packet.data
        try:
            if why:
                raise why
            if packet.reply or not auth.lstrip().startswith(b"{"):
                raise Refusal("bad_request", "`auth` must be an object.")
            bounds.check(auth, link.settings.message_depth)
            socket.on_connect(auth, self._peer or Peer(link.address, {}))
        except Refusal as refusal:
            socket.reject(refusal)
