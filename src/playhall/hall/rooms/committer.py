"""Takes the outbox's batches to the store, one at a time, until each is in."""

import asyncio
import logging
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from playhall.hall.rooms.outbox import Mail, Sealed
from playhall.hall.rooms.owner import Owner
from playhall.store import Clerk, Fenced
from playhall.store.batch import Batch, Receipt

log = logging.getLogger("playhall")

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

SPACING = 0.002
"""The least time between two commits' starts. A commit costs as much as ten moves."""
STALL_SECONDS = 2.0
RETRY_SECONDS = 0.25


class Committer:
    def __init__(self, owner: Owner, clerk: Clerk) -> None:
        self._owner = owner
        self._outbox = owner.outbox
        self._clerk = clerk
        self._sealed: Sealed | None = None
        self._troubles: dict[object, str] = {}
        """Why each write that has failed, or is overdue, is not done."""
        self.on_sealed: Callable[[Batch], None] | None = None
        self.observers: list[Callable[[Batch, float], None]] = []
        """Told of each stored batch, and the seconds that it took."""

    @property
    def problem(self) -> str | None:
        return next(iter(self._troubles.values()), None)

    async def run(self) -> None:
        """Raises Fenced once another node has taken this one's rooms."""
        outbox, time = self._outbox, asyncio.get_running_loop().time
        while True:
            await outbox.wanted.wait()
            began = time()
            try:
                sealed = outbox.seal()
            except Exception:
                log.exception("A room could not be saved.")
                raise Fenced("Every room goes back to what was stored last.") from None
            if not sealed.batch:
                outbox.release(sealed, Receipt())
                continue
            self._sealed = sealed
            if self.on_sealed is not None:
                self.on_sealed(sealed.batch)
            receipt = await self.insist(self._clerk.store.commit, sealed.batch)
            self._sealed = None
            for observer in self.observers:
                observer(sealed.batch, time() - began)
            if receipt.lost_codes or receipt.lost_seats:
                self._owner.concede(sealed.batch, receipt)
            outbox.release(sealed, receipt)
            await asyncio.sleep(began + SPACING - time())

    async def insist(self, work: Callable[[*Ts], T], /, *args: *Ts) -> T:
        """Writes until it works, or raises Fenced. If that takes long, play stands still."""
        watchdog = asyncio.get_running_loop().call_later(STALL_SECONDS, self._stall, work)
        try:
            while True:
                try:
                    return await self._clerk.write(work, *args)
                except Fenced:
                    raise
                except Exception as error:
                    if str(error) != self.problem:
                        log.error("Cannot store moves; trying again. %s", error)
                    self._troubles[work] = str(error) or repr(error)
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            watchdog.cancel()
            if self._troubles.pop(work, "") and not self._troubles:
                self._outbox.stalled = False
                self._owner.clock.resume("store")

    def _stall(self, work: object) -> None:
        self._troubles.setdefault(work, "The store does not answer.")
        self._outbox.stalled = True
        self._owner.clock.pause("store")

    def start_afresh(self) -> Mail:
        """Forgets what was not stored, except new guests. Returns the mail that waited for it."""
        outbox, sealed, self._sealed = self._outbox, self._sealed, None
        guests = outbox.batch.guests
        if sealed is not None:
            guests = sealed.batch.guests + guests
            for callback in sealed.callbacks:
                outbox.after(callback)
        outbox.batch = Batch(outbox.batch.seq, guests=guests)
        return outbox.withdraw()

    async def settled(self) -> None:
        """Returns once all that has happened so far is stored, and sent."""
        done = asyncio.Event()
        self._outbox.after(lambda _: done.set())
        await done.wait()
