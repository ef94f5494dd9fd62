import pytest

from tests.support.services import Postgres
from tests.support.stores import Numbered, guest, url  # noqa: F401


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def start(url):  # noqa: F811
    """Opens a store on the test's database, with its live rooms as `rooms`."""
    started = []

    def start(**options):
        store = Numbered(url, **options)
        started.append(store)
        store.rooms = store.open()
        return store

    yield start
    for store in started:
        store.close()


@pytest.fixture
def restart(start):
    """Crashes a store, lets its lease run out, and opens the next."""

    def restart(store, **options):
        store.crash()
        store.sql("UPDATE nodes SET expires = 0")
        return start(**options)

    return restart


@pytest.fixture
def store(start):
    store = start()
    store.put(guests=[guest(player) for player in ("ann", "bob", "cy", "di")])
    return store
