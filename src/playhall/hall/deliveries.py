"""Hands each stored result to the host application's `on_result`, until it takes it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from playhall.hall.hooks import Participant, Report, pending
from playhall.lobby.codes import match_id
from playhall.lobby.ratings import outcome
from playhall.store import StoreError, deliveries, players, ratings
from playhall.store.batch import Batch, Finished
from playhall.store.link import Link

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

log = logging.getLogger("playhall")

AT_ONCE = 64
LONGEST_WAIT = 3600


class Deliveries:
    """Each call runs by itself, so that one which hangs holds up no other."""

    def __init__(self, hall: "Hall", on_result: Callable[[Report], Awaitable[None]]) -> None:
        self._hall = hall
        self._on_result = on_result
        self._wanted = asyncio.Event()
        self._wanted.set()
        self._running: set[str] = set()
        """Ids of the matches whose call has begun, and whose outcome is not stored yet."""
        self._outcomes: list[tuple[Finished, float | None]] = []
        """Each with the time of its next attempt, if it failed."""
        # Moves with the loop's clock, which neither jumps nor ignores a test's virtual time.
        self._epoch = time.time() - asyncio.get_running_loop().time()
        hall.store.deliver = True
        hall.committer.observers.append(self._observe)
        hall.every(1, self._wanted.set)
        hall.spawn(self._run())

    def _observe(self, batch: Batch, seconds: float) -> None:
        if batch.results:
            self._wanted.set()

    def _now(self) -> float:
        return self._epoch + asyncio.get_running_loop().time()

    async def _run(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            try:
                await self._round()
            except StoreError as error:
                log.debug("Results wait for the store: %s", error)

    async def _round(self) -> None:
        clerk = self._hall.clerk
        if outcomes := self._outcomes[:]:
            await clerk.change(deliveries.settle, outcomes)
            del self._outcomes[: len(outcomes)]
            self._running -= {match_id(done.room, done.match) for done, _ in outcomes}
        for finished, attempts, report in await clerk.query(_due, clerk.store.node, self._now()):
            if report.id not in self._running and len(self._running) < AT_ONCE:
                self._running.add(report.id)
                self._hall.spawn(self._deliver(finished, attempts, report))

    async def _deliver(self, finished: Finished, attempts: int, report: Report) -> None:
        again = None
        try:
            async with asyncio.timeout(self._hall.settings.job_timeout):
                await pending("on_result", self._on_result(report))
        except Exception:
            wait = min(2 ** min(attempts, 20), LONGEST_WAIT)
            log.exception("on_result failed for match %s. Trying again in %d s.", report.id, wait)
            again = self._now() + wait
        self._outcomes.append((finished, again))
        self._wanted.set()


def _due(link: Link, node: str, now: float) -> list[tuple[Finished, int, Report]]:
    due = deliveries.due(link, node, now, AT_ONCE)
    accounts = players.by_id(link, (entrant.id for f, _ in due for entrant in f.entrants))
    changes = ratings.changes(link, (finished for finished, _ in due))

    def report(f: Finished) -> Report:
        rated = {change.id: change for change in changes.get((f.room, f.match), ())}
        participants = [
            Participant(
                seat=e.seat,
                id=e.id,
                user=accounts[e.id].external if e.id in accounts else None,
                name=e.name,
                bot=e.bot,
                character=e.character,
                left=e.left,
                outcome=outcome(f.result, e.seat, e.left),
                rating=rated.get(e.id),
            )
            for e in f.entrants
        ]
        match = match_id(f.room, f.match)
        return Report(match, f.code, f.game, f.ranked, f.ended, f.result, participants)

    return [(finished, attempts, report(finished)) for finished, attempts in due]
