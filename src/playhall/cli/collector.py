"""When the server's process collects garbage: in short pauses, since each one delays a tick."""

import asyncio
import gc
import sys

GROWTH = 1.25
"""A full collection takes 0.1 s with 10,000 players, so it waits for the heap to grow this much."""
_NEVER = 2**30


async def collect_garbage() -> None:
    thresholds = gc.get_threshold()
    gc.set_threshold(5000, _NEVER, _NEVER)
    try:
        least = sys.getallocatedblocks()
        while True:
            await asyncio.sleep(1)
            # Python waits for more objects to be made than freed, and then has a great many to see.
            gc.collect(0)
            least = min(least, blocks := sys.getallocatedblocks())
            if blocks > least * GROWTH:
                gc.collect()
                least = sys.getallocatedblocks()
    finally:
        gc.set_threshold(*thresholds)
