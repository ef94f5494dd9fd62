from pathlib import Path

import pytest

from tests.support.browser import chromium
from tests.support.server import Server


@pytest.fixture(scope="module")
def launched():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(launched):
    yield launched
    launched.reset()


@pytest.fixture(scope="module")
def server():
    """The built-in games."""
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def authored():
    """An author's own games."""
    with Server(Path(__file__).with_name("games") / "counting.py") as running:
        yield running
