"""Stores on both databases, and batches to put in them."""

import hashlib
import time

import pytest

from playhall.protocol.events import Result
from playhall.store import Store
from playhall.store.batch import Batch, Entrant, Finished, NewGuest, NewRoom
from tests.support.services import Postgres


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """An empty store. Import `postgres` with it."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/hall.db"
    return request.getfixturevalue("postgres").database()


def guest(player, name=None):
    """The token is the player's id."""
    return NewGuest(player, name or player.title(), hashlib.sha256(player.encode()).digest())


def finished(room, match, *ids, winners=(0,), game="duel", ranked=False, ended=None, **more):
    """`ids` are by seat. One that starts with "bot" is a bot; one that ends with "!" has left."""
    entrants = [
        Entrant(seat, who.rstrip("!"), who.title(), who.startswith("bot"), left=who.endswith("!"))
        for seat, who in enumerate(ids)
    ]
    result = Result(list(winners), more.pop("reason", "finished"), **more)
    return Finished(room, match, game, ranked, result, entrants, ended or time.time())


class Numbered(Store):
    """A store that numbers its own batches."""

    seq = 0

    def put(self, **fields):
        self.seq += 1
        return self.commit(Batch(self.seq, **fields))

    def put_rooms(self, *rooms):
        return self.put(
            opened=[NewRoom(room, f"C{room}", "duel") for room in rooms],
            saves=[(room, 0, b"head", None) for room in rooms],
        )

    def crash(self):
        """Drops the connections and all that was in memory, as a killed process does."""
        self._journal = None
        super().close()

    def count(self, table):
        with self.backend.session(self.backend.begin_reading) as connection:
            return connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()

    def sql(self, statement):
        with self.backend.session(self.backend.begin) as connection:
            connection.exec_driver_sql(statement)
