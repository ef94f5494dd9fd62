"""Runs `async def` tests: on a real event loop, or in virtual time when marked `virtual`."""

import asyncio
import inspect
import selectors

import pytest


class _Jumping(selectors.DefaultSelector):
    """Never waits for a timer: it moves the clock to it."""

    now = 1000.0

    def select(self, timeout=None):
        ready = super().select(0)
        if not ready:
            if timeout is None:
                raise RuntimeError("Every task waits, and no timer is set.")
            self.now += timeout
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    """An event loop on which `asyncio.sleep(60)` takes no real time."""

    def __init__(self):
        self._jumping = _Jumping()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.now


def pytest_configure(config):
    config.addinivalue_line("markers", "virtual: run this coroutine in virtual time")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
    factory = VirtualLoop if pyfuncitem.get_closest_marker("virtual") else None
    with asyncio.Runner(loop_factory=factory) as runner:
        runner.run(test(**arguments))
    return True
