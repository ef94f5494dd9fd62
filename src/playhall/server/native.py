"""Playhall's own protocol: a Socket.IO socket as the outlet of a connection to the hall."""

import re
from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec import Raw

from playhall.hall.connection import Connection
from playhall.hall.hall import Hall
from playhall.hall.hooks import Credentials
from playhall.protocol.errors import Refusal
from playhall.protocol.message import Message, refusal
from playhall.protocol.requests import DECODERS, Act, Auth, decode_request
from playhall.server.access import Peer
from playhall.server.sockets import Application, Socket
from playhall.wire.bounds import surely_within
from playhall.wire.socketio import MAIN, message_frame

_match_request = re.compile(rb'42(\d{0,15}+)\["([a-z_]++)",(.*)\]', re.DOTALL).fullmatch


def native(hall: Hall) -> Application:
    return {MAIN: partial(NativeSocket, hall)}


class NativeSocket(Socket):
    __slots__ = ("connection", "hall")

    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self.connection: Connection | None = None

    def on_connect(self, auth: bytes, peer: Peer) -> None:
        try:
            fields = msgspec.json.decode(auth)
            typed = msgspec.convert(fields, Auth)
        except msgspec.DecodeError as error:
            raise Refusal("bad_request", f"Bad `auth`: {str(error)[:200]}") from None
        credentials = Credentials(fields, peer.headers, peer.address)
        self.connection = self.hall.connect(self, typed, peer.address, credentials)

    def shortcut(self, packet: bytes) -> bool:
        """Reads a request in one pass. Whatever is unusual about one takes the long way."""
        found = _match_request(packet)
        if found is None or self.connection is None:
            return False
        reply, name, body = found.groups()
        if not surely_within(body, self.link.settings.message_depth):
            return False
        try:
            request = DECODERS[name](body)
        except (KeyError, msgspec.DecodeError, RecursionError):
            return False
        if type(request) is Act:
            self.connection.act(request, reply)
        else:
            self.connection.request(request, reply)
        return True

    def on_event(
        self, name: str, arguments: list[Raw], reply: bytes, attachments: Sequence[bytes]
    ) -> None:
        if self.connection is None:
            return
        if len(arguments) > 1 or attachments:
            raise Refusal("bad_request", "A request is one JSON object, with no binary data.")
        body = bytes(arguments[0]) if arguments else b"null"
        self.connection.request(decode_request(name, b"{}" if body == b"null" else body), reply)

    def on_refused(self, name: str, reply: bytes, why: Refusal) -> None:
        if self.connection:
            self.connection.refuse(name, reply, why)

    def on_flood(self) -> None:
        if self.connection:
            self.connection.flooded()

    def on_expel(self, why: Refusal) -> None:
        self.deliver([refusal("", b"", why)])
        # Such a flood is cut off sooner than the hall would have judged it.
        if why.code == "rate_limited" and self.connection and self.connection.venue:
            self.connection.venue.eject(self.connection, "Input far beyond human speed.")

    def on_drain(self) -> None:
        if self.connection:
            self.connection.drained()

    def on_disconnect(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.close()

    def deliver(self, messages: list[Message], /) -> None:
        if len(messages) == 1:
            message = messages[0]
            self.link.write(message.frame or message_frame(message))
            return
        # On Python 3.11 a comprehension would cost one more call.
        frames = []
        for message in messages:
            frames.append(message.frame or message_frame(message))
        self.link.write(b"".join(frames))
