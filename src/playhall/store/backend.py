"""What a kind of database has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from playhall.store.errors import StoreError


class Backend(ABC):
    error: type[Exception]
    """The base of the driver's exceptions."""
    begin: str
    begin_reading: str
    begin_migrating: str
    """Begins a transaction that excludes every other migration."""

    def __init__(self, driver: str, name: str) -> None:
        self.name = name
        """Where the store is, in a form that is safe to show."""
        self._engine = create_engine(
            f"{driver}://",
            creator=lambda: self.connect(patient=True),
            poolclass=NullPool,
            isolation_level="AUTOCOMMIT",
        )
        self.dialect = self._engine.dialect

    @abstractmethod
    def connect(self, *, patient: bool = False) -> Any:
        """A driver's connection that commits each statement. A `patient` one has no time limit."""

    @abstractmethod
    def reserve(self) -> bool:
        """Keeps other servers out and returns true, if this kind of database can do that."""

    @abstractmethod
    def release(self) -> None:
        """Undoes `reserve`."""

    @abstractmethod
    def exists(self) -> bool:
        """False if connecting would create the database."""

    def cursor(self) -> Any:
        return self.connect().cursor()

    def failure(self, error: BaseException) -> StoreError:
        # Later lines may quote a row.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        # SQLite has only "disk I/O error" to say when its shared-memory file cannot grow.
        if getattr(error, "sqlite_errorname", None) == "SQLITE_IOERR_SHMSIZE":
            cause += ", most likely because the disk is full"
        return StoreError(f"The store at {self.name} cannot be used: {cause}.")

    @contextmanager
    def session(self, begin: str) -> Iterator[Connection]:
        """One long transaction on a connection of its own, for migrations."""
        try:
            with self._engine.connect() as connection:
                connection.exec_driver_sql(begin)
                yield connection
                connection.exec_driver_sql("COMMIT")
        except DBAPIError as error:
            raise self.failure(error.orig or error) from None
        except self.error as error:
            raise self.failure(error) from None
