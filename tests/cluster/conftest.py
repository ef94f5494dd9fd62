import logging

import pytest

from tests.cluster.world import World


@pytest.fixture
def world(tmp_path, caplog):
    """`async with world.running():`. The test fails if a hall logged a traceback."""
    yield World(tmp_path)
    logged = [r for r in caplog.get_records("call") if r.exc_info and r.levelno >= logging.ERROR]
    assert not logged, logged[0].exc_text
