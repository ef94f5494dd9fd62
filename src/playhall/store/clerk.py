"""The threads on which the store works, so that the event loop never waits for a disk."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar, TypeVarTuple

from playhall.store.errors import StoreError
from playhall.store.link import Link
from playhall.store.store import Store

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_Job = tuple["asyncio.Future[Any]", Callable[..., Any], tuple[Any, ...]]
_READERS = 3


class Clerk:
    """With `inline`, calls run at once on the caller's thread, for tests in virtual time."""

    def __init__(self, store: Store, *, inline: bool = False) -> None:
        self.store = store
        self._inline = inline
        self._writer = _Crew("playhall-write", 1)
        self._readers = _Crew("playhall-read", _READERS)

    async def write(self, work: Callable[[*Ts], T], /, *args: *Ts) -> T:
        """Runs on the one writer thread, in order. Cancelling the caller does not stop it."""
        return work(*args) if self._inline else await self._writer.submit(work, *args)

    async def read(self, work: Callable[[*Ts], T], /, *args: *Ts) -> T:
        """Runs on a reader thread, and so never delays a commit."""
        return work(*args) if self._inline else await self._readers.submit(work, *args)

    async def query(self, query: Callable[[Link, *Ts], T], /, *args: *Ts) -> T:
        """Reads with a function of one of the store's modules."""
        return await self.read(lambda: self.store.read(query, *args))

    async def change(self, change: Callable[[Link, *Ts], T], /, *args: *Ts) -> T:
        """Writes with a function of one of the store's modules, in one transaction."""
        return await self.write(lambda: self.store.write(change, *args))

    def close(self) -> None:
        """Waits for the work in hand, then closes the store."""
        self._readers.stop()
        self._writer.stop()
        self.store.close()


class _Crew:
    """An executor without the second future and its locks, which would be paid on every commit."""

    def __init__(self, name: str, size: int) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads = [Thread(target=self._work, name=name, daemon=True) for _ in range(size)]
        self._started = self._stopped = False

    def submit(self, work: Callable[[*Ts], T], /, *args: *Ts) -> "asyncio.Future[T]":
        if self._stopped:
            raise StoreError("The store is closed.")
        if not self._started:
            self._started = True
            for thread in self._threads:
                thread.start()
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((future, work, args))
        return future

    def stop(self) -> None:
        self._stopped = True
        if self._started:
            for _ in self._threads:
                self._jobs.put(None)
            for thread in self._threads:
                thread.join()

    def _work(self) -> None:
        while job := self._jobs.get():
            future, work, args = job
            result = failure = None
            try:
                result = work(*args)
            except BaseException as error:
                failure = error
            with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                future.get_loop().call_soon_threadsafe(_resolve, future, result, failure)


def _resolve(future: "asyncio.Future[Any]", result: Any, failure: BaseException | None) -> None:
    if future.cancelled():
        return
    if failure is None:
        future.set_result(result)
    else:
        future.set_exception(failure)
