"""When the server's process collects garbage: in short pauses, since each one delays a tick."""

import asyncio
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

GROWTH = 1.25
"""A full collection takes 0.1 s with 10,000 players, so it waits for the heap to grow this much."""
LONGEST_WAIT = 600
"""Seconds. The heap is counted in blocks, so a few large ones do not show as growth."""
_NEVER = 2**30


@contextmanager
def collecting() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(5000, _NEVER, _NEVER)
    task = asyncio.create_task(_collect())
    try:
        yield
    finally:
        task.cancel()
        gc.set_threshold(*thresholds)


async def _collect() -> None:
    most_alive, waited = sys.getallocatedblocks(), 0
    while True:
        await asyncio.sleep(1)
        waited += 1
        # Python waits for more objects to be made than freed, and then has a great many to see.
        gc.collect(0)
        if sys.getallocatedblocks() > most_alive * GROWTH or waited >= LONGEST_WAIT:
            gc.collect()
            most_alive, waited = max(most_alive, sys.getallocatedblocks()), 0
