"""The far end of a connection, as the hall sees it."""

from typing import Protocol

from playhall.protocol.errors import Refusal
from playhall.protocol.message import Message


class Outlet(Protocol):
    """A socket, a dialect, a bot or a test. No method may raise or call back into the hall."""

    congested: bool
    """While true, views are skipped. Call `Connection.drained` when it turns false."""

    def accept(self) -> None:
        """The player is known. Comes before any message."""

    def reject(self, why: Refusal) -> None:
        """The player was not let in. Nothing follows."""

    def deliver(self, messages: list[Message], /) -> None:
        """All that is due in this turn of the loop. The list may be shared: do not change it."""

    def close(self) -> None:
        """The hall has ended the connection, and the client should not reconnect."""


class Deaf:
    """An outlet that ignores everything, and the base of those that want only `deliver`."""

    __slots__ = ()

    congested = True

    def accept(self) -> None: ...
    def reject(self, why: Refusal) -> None: ...
    def deliver(self, messages: list[Message], /) -> None: ...
    def close(self) -> None: ...
