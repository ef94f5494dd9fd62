"""The database behind a URL, with its connections."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, inspect, make_url
from sqlalchemy.exc import ArgumentError

from playhall.store.backend import Backend
from playhall.store.errors import StoreError
from playhall.store.link import Link
from playhall.store.schema import REVISION
from playhall.store.sqlite import Sqlite

P = ParamSpec("P")
T = TypeVar("T")

_ALEMBIC = Lock()
"""Alembic keeps a migration's context in module globals."""


class Database:
    """One thread may `write`, and any number may `read`. Nothing connects before it is used."""

    def __init__(self, url: str, lease_seconds: float = 5) -> None:
        self.backend = _backend(url.strip(), lease_seconds)
        self.writer = Link(self.backend)
        self._readers: list[Link] = []

    def read(self, query: Callable[Concatenate[Link, P], T], /, *a: P.args, **k: P.kwargs) -> T:
        """Calls `query` with a link that sees the store as it was at one moment."""
        try:
            link, held = self._readers.pop(), True
        except IndexError:
            link, held = Link(self.backend), False
        try:
            while True:
                try:
                    with link.transaction(reading=True):
                        return query(link, *a, **k)
                except StoreError:
                    # A held connection may be older than the database's last restart.
                    if not held:
                        raise
                    held = False
        finally:
            self._readers.append(link)

    def write(self, change: Callable[Concatenate[Link, P], T], /, *a: P.args, **k: P.kwargs) -> T:
        """Calls `change` with a link, in one transaction."""
        with self.writer.transaction():
            return change(self.writer, *a, **k)

    def migrate(self) -> None:
        """Creates the tables, or brings them up to date."""
        with self.backend.session(self.backend.begin_migrating) as connection:
            if _revision(connection) != REVISION:
                self._upgrade(connection)

    def check(self) -> None:
        """Fails unless the store is there and up to date, for commands that must not make one."""
        found = None
        if self.backend.exists():
            with self.backend.session(self.backend.begin_reading) as connection:
                found = _revision(connection)
        if found is None:
            raise StoreError(f"There is no store at {self.backend.name}.")
        if found != REVISION:
            raise StoreError(
                f"The store at {self.backend.name} is in format {found}, and this Playhall uses "
                f"{REVISION}: run the version that serves it."
            )

    def close(self) -> None:
        for link in (*self._readers, self.writer):
            link.close()
        self.backend.release()

    def _upgrade(self, connection: Connection) -> None:
        from alembic import command, config, util

        setup = config.Config(attributes={"connection": connection})
        scripts = str(Path(__file__).with_name("migrations"))
        setup.set_main_option("script_location", scripts.replace("%", "%%"))
        try:
            with _ALEMBIC:
                command.upgrade(setup, "head")
        except util.CommandError:
            raise StoreError(
                f"The store at {self.backend.name} was made by a newer Playhall: upgrade this one."
            ) from None


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("playhall_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM playhall_version").scalar()


def _backend(url: str, lease_seconds: float) -> Backend:
    scheme, _, rest = url.partition("://")
    kind = scheme.lower().partition("+")[0]
    if kind == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return Sqlite(rest[1:])
    if kind not in ("postgresql", "postgres") or not rest:
        raise StoreError(
            "A store's URL is sqlite:///PATH or postgresql://USER:PASSWORD@HOST/DATABASE."
        )
    try:
        from playhall.store.postgres import Postgres
    except ImportError:
        raise StoreError(
            "PostgreSQL needs its driver: pip install '.[cluster]' in Playhall's folder."
        ) from None
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = None
    # An unescaped @ would put the rest of the password in the host's name, and so in messages.
    if parsed is None or "@" in f"{parsed.host}{parsed.database}":
        raise StoreError("The store's URL cannot be read: percent-encode any @ : / in a password.")
    return Postgres(parsed, lease_seconds)
