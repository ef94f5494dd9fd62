"""A link: one Engine.IO session, over whichever transport carries it now."""

import asyncio
import logging
import math
from collections.abc import Callable
from time import monotonic
from typing import Protocol

from websockets.frames import CloseCode

from playhall.hall.settings import Settings
from playhall.protocol.errors import Refusal
from playhall.wire.engineio import CLOSE, MESSAGE, NOOP, PING, PONG, Malformed
from playhall.wire.websocket import text_frame

log = logging.getLogger(__name__)

FLOOD = 20
"""Refusing costs too: past this many times the message limits in refusals, a link is closed.

By default that is more than a client at 60 Hz can save up while its seat is kept.
"""


def high_water(settings: Settings) -> int:
    """The unsent bytes at which a transport counts as congested."""
    return min(32768, settings.unsent_bytes // 2)


class Transport(Protocol):
    """Carries a link. Once it has ended, it ignores every call."""

    @property
    def write(self) -> Callable[[bytes], None]:
        """Takes WebSocket frames, whatever it is itself: a broadcast is then built only once."""

    def unsent(self) -> int: ...

    def close(self, code: int, reason: str) -> None:
        """Ends after what has been written."""

    def abort(self) -> None:
        """Ends at once."""


class Session:
    """What a link's messages go to. This base ignores them, as a link does once it has ended."""

    __slots__ = ()

    def message(self, packet: bytes) -> None:
        """A text message, with its Engine.IO type. May raise Malformed."""

    def binary(self, data: bytes) -> None:
        """A binary message. These are not rate limited, so raise Malformed unless one is due."""

    def excess(self, packet: bytes, why: Refusal) -> None:
        """A text message over the rate limit."""

    def warn(self, why: Refusal) -> None:
        """The link is about to be closed for passing a limit."""

    def congest(self, congested: bool) -> None: ...

    def end(self) -> None: ...


DEAF = Session()


class Link:
    __slots__ = (
        "_forget",
        "_pinged",
        "_refused",
        "_spent",
        "_step",
        "_window",
        "address",
        "closed",
        "congested",
        "join_by",
        "ping_at",
        "session",
        "settings",
        "transport",
    )

    def __init__(
        self,
        transport: Transport,
        settings: Settings,
        address: str | None,
        forget: Callable[["Link"], None],
    ) -> None:
        self.transport = transport
        self.settings = settings
        self.address = address
        self.session = DEAF
        self.closed = self.congested = self._pinged = False
        self.ping_at = monotonic() + settings.ping_interval
        self.join_by = math.inf
        """When the link is closed for not being in any namespace."""
        self._forget = forget
        # A token bucket as one number: each message spends `_step` seconds, and a link may have
        # spent up to `_window` seconds of the future.
        self._spent = self._refused = 0.0
        self._step = 1 / settings.message_rate
        self._window = (settings.message_burst + 0.001) * self._step

    def write(self, frames: bytes) -> None:
        # Checked before the write, so that one large message does not cut a healthy link.
        if self.congested and self.transport.unsent() > self.settings.unsent_bytes:
            self.abort()
        else:
            self.transport.write(frames)

    def receive(self, packet: bytes) -> None:
        try:
            if packet[:1] != MESSAGE:
                self._control(packet)
            elif self.charge():
                self.session.message(packet)
            else:
                self.session.excess(packet, self._too_fast())
        except Exception as error:
            self.fail(error)

    def receive_binary(self, data: bytes) -> None:
        try:
            self.session.binary(data)
        except Exception as error:
            self.fail(error)

    def charge(self) -> bool:
        """Counts one message, and says whether it is within the rate limit."""
        now = monotonic()
        spent = (self._spent if self._spent > now else now) + self._step
        if spent - now <= self._window:
            self._spent = spent
            return True
        self._refused = max(self._refused, now) + self._step / FLOOD
        if self._refused - now > self._window:
            self._expel(CloseCode.POLICY_VIOLATION, self._too_fast())
        return False

    def oversized(self) -> None:
        limit = f"A message has at most {self.settings.message_bytes} bytes."
        self._expel(CloseCode.MESSAGE_TOO_BIG, Refusal("too_large", limit))

    def congest(self, congested: bool) -> None:
        if congested != self.congested:
            self.congested = congested
            self.session.congest(congested)

    def beat(self, now: float) -> None:
        """Pings the client, or gives up on it, if either is due."""
        if now >= self.ping_at + self.settings.ping_timeout:
            self.abort()
        elif now >= self.join_by:
            self.close(CloseCode.POLICY_VIOLATION, "No Socket.IO connection was made in time.")
        elif now >= self.ping_at and not self._pinged:
            self._pinged = True
            self.write(text_frame(PING))

    def fail(self, error: Exception) -> None:
        if isinstance(error, Malformed):
            self.close(CloseCode.PROTOCOL_ERROR, str(error))
        else:
            log.error("A message could not be handled.", exc_info=error)
            self.close(CloseCode.INTERNAL_ERROR, "The server failed to handle a message.")

    def close(self, code: int = CloseCode.NORMAL_CLOSURE, reason: str = "") -> None:
        self.transport.close(code, reason)
        self.lost()

    def abort(self) -> None:
        self.transport.abort()
        self.lost()

    def lost(self) -> None:
        """The transport has ended."""
        if not self.closed:
            self.closed = True
            self._forget(self)
            # A link can end within a write, and the hall must not be called back from there.
            asyncio.get_running_loop().call_soon(self.session.end)
            self.session = DEAF

    def _control(self, packet: bytes) -> None:
        kind = packet[:1]
        if kind == PONG and self._pinged:
            self._pinged = False
            self.ping_at = monotonic() + self.settings.ping_interval
        elif kind == CLOSE:
            self.close()
        elif kind not in (PING, PONG, NOOP):
            raise Malformed("That is not an Engine.IO packet.")
        elif self.charge() and kind == PING:
            self.write(text_frame(PONG + packet[1:]))

    def _too_fast(self) -> Refusal:
        rate, burst = self.settings.message_rate, self.settings.message_burst
        return Refusal("rate_limited", f"At most {rate} messages a second, in bursts of {burst}.")

    def _expel(self, code: int, why: Refusal) -> None:
        self.session.warn(why)
        self.close(code, why.message)
