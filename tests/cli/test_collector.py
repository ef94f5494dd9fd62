import asyncio
import gc
import sys
import weakref

import pytest

from playhall.cli.collector import GROWTH, LONGEST_WAIT, collecting


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.virtual
async def test_old_garbage_waits_until_the_heap_has_grown():
    gc.collect()
    with collecting():
        young, old = weakref.ref(Cycle()), Cycle()
        await asyncio.sleep(1.5)
        assert young() is None
        old = weakref.ref(old)
        await asyncio.sleep(3)
        assert old() is not None
        ballast = [object() for _ in range(int(sys.getallocatedblocks() * (GROWTH - 0.95)))]
        await asyncio.sleep(1)
        assert old() is None
        del ballast


@pytest.mark.virtual
async def test_old_garbage_does_not_wait_for_ever():
    with collecting():
        old = Cycle()
        await asyncio.sleep(1.5)
        old = weakref.ref(old)
        await asyncio.sleep(LONGEST_WAIT)
        assert old() is None
