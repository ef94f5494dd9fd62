import asyncio
import threading

import pytest

from playhall.store import Clerk, Store, StoreError


@pytest.fixture
def clerk(tmp_path):
    clerk = Clerk(Store(f"sqlite:///{tmp_path}/hall.db"))
    yield clerk
    clerk.close()


async def test_writes_run_in_order_while_reads_are_stuck(clerk):
    gate, order = threading.Event(), []
    reads = asyncio.gather(*(clerk.read(gate.wait) for _ in range(10)))
    await asyncio.gather(*(clerk.write(order.append, n) for n in range(100)))
    gate.set()
    await reads
    assert order == list(range(100))


async def test_a_failure_reaches_its_caller_and_a_cancelled_write_still_runs(clerk):
    gate, done = threading.Event(), []
    tasks = [asyncio.create_task(clerk.write(*job)) for job in [(gate.wait,), (done.append, 1)]]
    await asyncio.sleep(0)
    tasks[1].cancel()
    gate.set()
    with pytest.raises(StoreError, match="not open"):
        await clerk.write(clerk.store.tidy)
    assert done == [1]


async def test_a_closed_clerk_refuses_work(clerk):
    clerk.close()
    with pytest.raises(StoreError, match="closed"):
        await clerk.write(print)
