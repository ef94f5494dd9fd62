"""Notes that get an answer."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

from playhall.hall.cluster.post import Note, Peer, Post
from playhall.hall.connection import as_refusal
from playhall.protocol.errors import Code, Refusal

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

Words = list[str]


class Call(Note):
    serial: int
    """0 if no answer is wanted."""


class _Answered(Note):
    serial: int
    words: Words
    error: Code | None = None


C = TypeVar("C", bound=Call)


def unreachable() -> Refusal:
    return Refusal("busy", "Part of the server cannot be reached just now. Try again shortly.")


def promise() -> "asyncio.Future[Any]":
    """A future whose refusal nobody has to look at."""
    future = asyncio.get_running_loop().create_future()
    future.add_done_callback(lambda done: done.cancelled() or done.exception())
    return future


class Calls:
    def __init__(self, hall: "Hall", post: Post) -> None:
        self._hall = hall
        self._post = post
        self._serials = count(1)
        self._open: defaultdict[Peer, dict[int, asyncio.Future[Words]]] = defaultdict(dict)
        post.on(_Answered, self._answered)
        post.on_down.append(self._fail)

    def ask(self, peer: Peer, call: Call) -> "asyncio.Future[Words]":
        """The future raises the peer's Refusal, or `busy` if the era ends first."""
        future = promise()
        if peer.up:
            call.serial = next(self._serials)
            self._open[peer][call.serial] = future
            self._post.send(peer, call)
        else:
            future.set_exception(unreachable())
        return future

    def serve(self, kind: type[C], handler: Callable[[Peer, C], Words | Awaitable[Words]]) -> None:
        self._post.on(kind, partial(self._serve, handler))

    def _serve(
        self, handler: Callable[[Peer, Any], Words | Awaitable[Words]], peer: Peer, call: Call
    ) -> None:
        try:
            answer = handler(peer, call)
        except Exception as error:
            self._refuse(peer, call, error)
            return
        if not isinstance(answer, list):
            self._hall.spawn(self._await(peer, call, answer))
        elif call.serial:
            self._post.send(peer, _Answered(call.serial, answer))

    async def _await(self, peer: Peer, call: Call, answer: Awaitable[Words]) -> None:
        try:
            self._post.send(peer, _Answered(call.serial, await answer))
        except Exception as error:
            self._refuse(peer, call, error)

    def _refuse(self, peer: Peer, call: Call, error: Exception) -> None:
        why = as_refusal(error)
        self._post.send(peer, _Answered(call.serial, [why.message], why.code))

    def _answered(self, peer: Peer, note: _Answered) -> None:
        future = self._open[peer].pop(note.serial, None)
        if future is None or future.done():
            return
        if note.error is None:
            future.set_result(note.words)
        else:
            future.set_exception(Refusal(note.error, note.words[0]))

    def _fail(self, peer: Peer) -> None:
        for future in self._open.pop(peer, {}).values():
            if not future.done():
                future.set_exception(unreachable())
