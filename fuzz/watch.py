"""The event loop of the targets, in virtual time, and a watch on what is logged."""

import logging
from contextlib import contextmanager
from logging.handlers import BufferingHandler

from tests.support.coroutines import VirtualLoop

LOOP = VirtualLoop()


@contextmanager
def quiet():
    """Fails if an error is logged, which is also how asyncio tells of a failed callback."""
    handler = BufferingHandler(10**6)
    handler.setLevel(logging.ERROR)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        assert not handler.buffer, handler.format(handler.buffer[0])
