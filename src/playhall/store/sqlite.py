"""SQLite: one file, which belongs to one server."""

import os
import sqlite3
from pathlib import Path

from playhall.store.backend import Backend
from playhall.store.errors import InUse, StoreError

_PRAGMAS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA secure_delete = FAST;
PRAGMA wal_autocheckpoint = 2000;
PRAGMA journal_size_limit = 67108864;
"""


class Sqlite(Backend):
    error = sqlite3.Error
    begin = begin_migrating = "BEGIN IMMEDIATE"
    begin_reading = "BEGIN"

    def __init__(self, path: str) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise StoreError(f"Playhall needs SQLite 3.35, and this is {sqlite3.sqlite_version}.")
        self.path = Path(path).expanduser().resolve()
        self._reservation: sqlite3.Connection | None = None
        super().__init__("sqlite", str(self.path))

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def connect(self, *, patient: bool = False) -> sqlite3.Connection:
        self._create(self.path)
        connection = sqlite3.connect(
            self.path, timeout=5, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript(_PRAGMAS)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def reserve(self) -> bool:
        # SQLite's own lock, on a second file, works on every system and ends with the process.
        if self._reservation is None:
            lock = Path(f"{self.path}-lock")
            self._create(lock)
            try:
                self._reservation = sqlite3.connect(
                    lock, timeout=0, isolation_level=None, check_same_thread=False
                )
                self._reservation.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                self.release()
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise self.failure(error) from None
                raise InUse(
                    f"Another server is using the store at {self.name}: "
                    "stop that one, or give this one a store of its own with --store."
                ) from None
        return True

    def release(self) -> None:
        if self._reservation is not None:
            self._reservation.close()
            self._reservation = None

    def _create(self, file: Path) -> None:
        """For its owner only: the store holds secrets, and whoever reads a file can lock it."""
        # Never open an existing file: closing it would drop this process's SQLite locks.
        if not os.path.exists(file):
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch(0o600)
            except OSError as error:
                raise self.failure(OSError(error.strerror)) from None
