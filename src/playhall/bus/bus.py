"""What a bus has to provide."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol

Receive = Callable[[bytes], None]


class BusError(Exception):
    """The bus cannot be used. The message is one sentence, with no secret in it."""


class Bus(Protocol):
    """Carries bytes to a node by its name: in order, and at most once. Nothing is kept."""

    problem: str | None
    """Why nothing gets through just now. The bus mends itself."""

    def running(self, node: str, receive: Receive) -> AbstractAsyncContextManager[None]:
        """Listens as `node`, or raises BusError. On the way out, sends what still waits."""

    def send(self, node: str, data: bytes) -> None:
        """Neither waits nor raises."""
