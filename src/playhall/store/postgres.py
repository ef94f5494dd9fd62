"""PostgreSQL: one database, shared by any number of nodes."""

from typing import Any

import psycopg
from psycopg.abc import RV, PQGen
from sqlalchemy import URL

from playhall.store.backend import Backend
from playhall.store.errors import StoreError


class _Connection(psycopg.Connection[Any]):
    """Gives up on a silent server, which the server's own time limits cannot do."""

    patience: float | None = None

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        return super().wait(gen, interval, self.patience if timeout is None else timeout)


class Postgres(Backend):
    error = psycopg.Error
    begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_migrating = f"{begin}; SELECT pg_advisory_xact_lock(hashtext('playhall'))"

    def __init__(self, url: URL, lease_seconds: float) -> None:
        self._url = url.set(drivername="postgresql")
        self._lease_seconds = lease_seconds
        shown = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        super().__init__("postgresql+psycopg", shown.render_as_string())

    def connect(self, *, patient: bool = False) -> _Connection:
        patience = max(self._lease_seconds, 2)
        options: dict[str, Any] = {
            "application_name": "playhall",
            "connect_timeout": round(min(patience, 10)),
            "keepalives_idle": 10,
            "keepalives_interval": 2,
            "keepalives_count": 3,
            **self._url.translate_connect_args(username="user", database="dbname"),
            **self._url.query,
            "client_encoding": "UTF8",
        }
        connection = _Connection.connect(autocommit=True, **options)
        try:
            self._check_encoding(connection)
            if not patient:
                connection.patience = patience + 1
                connection.execute(self._session(patience))
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_encoding(self, connection: _Connection) -> None:
        """In any other, one player's name could fail the commit that holds everyone's moves."""
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StoreError(
                f"The store at {self.name} is in {encoding}: create it with ENCODING 'UTF8'."
            )

    def _session(self, patience: float) -> str:
        return (
            # A paused node must not hold its lease row locked for longer than the lease.
            f"SET idle_in_transaction_session_timeout = {self._lease_seconds * 1000:.0f};"
            f"SET statement_timeout = {patience * 1000:.0f};"
            "SET default_transaction_isolation = 'read committed';"
            "SET jit = off;"
            # Every other level waits for the local disk, and says what to ask of the replicas.
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )

    def cursor(self) -> Any:
        return self.connect().cursor(binary=True)

    def exists(self) -> bool:
        return True

    def reserve(self) -> bool:
        return False

    def release(self) -> None:
        pass
