"""Takes the outbox's batches to the store, one at a time, until each is in."""

import asyncio
import logging
from collections.abc import Callable

from playhall.hall.clock import Clock
from playhall.hall.outbox import Outbox
from playhall.store import Clerk, Fenced
from playhall.store.batch import Batch, Receipt

log = logging.getLogger("playhall")

SPACING = 0.002
"""The least time between two commits' starts. A commit costs as much as ten moves."""
STALL_SECONDS = 2.0
RETRY_SECONDS = 0.25


class Committer:
    def __init__(self, outbox: Outbox, clerk: Clerk, clock: Clock) -> None:
        self._outbox = outbox
        self._clerk = clerk
        self._clock = clock
        self.problem: str | None = None
        self.observers: list[Callable[[Batch, float], None]] = []
        """Told of each stored batch, and the seconds that it took."""

    async def run(self) -> None:
        """Raises Fenced once another node has taken this one's rooms."""
        outbox, time = self._outbox, asyncio.get_running_loop().time
        while True:
            await outbox.wanted.wait()
            began = time()
            sealed = outbox.seal()
            if not sealed.batch:
                outbox.release(sealed, Receipt())
                continue
            receipt = await self._store(sealed.batch)
            for observer in self.observers:
                observer(sealed.batch, time() - began)
            outbox.release(sealed, receipt)
            await asyncio.sleep(began + SPACING - time())

    async def _store(self, batch: Batch) -> Receipt:
        watchdog = asyncio.get_running_loop().call_later(STALL_SECONDS, self._stall)
        try:
            while True:
                try:
                    return await self._clerk.write(self._clerk.store.commit, batch)
                except Fenced:
                    raise
                except Exception as error:
                    if str(error) != self.problem:
                        log.error("Cannot store moves; trying again. %s", error)
                    self.problem = str(error)
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            watchdog.cancel()
            if self.problem is not None:
                self.problem = None
                self._outbox.stalled = False
                self._clock.resume("store")

    def _stall(self) -> None:
        self.problem = self.problem or "The store does not answer."
        self._outbox.stalled = True
        self._clock.pause("store")

    async def settled(self) -> None:
        """Returns once all that has happened so far is stored, and sent."""
        done = asyncio.Event()
        self._outbox.after(lambda _: done.set())
        await done.wait()
