"""One connection to the database, which is made again after any failure."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from playhall.store.backend import Backend
from playhall.store.errors import StoreError
from playhall.store.statement import Row, Statement


class Link:
    """For one thread at a time. Outside a transaction, each statement commits by itself."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._cursor: Any = None

    def run(self, statement: Statement, rows: Sequence[Row] | None = None, /, **values: Any) -> int:
        """Returns the number of rows that were changed."""
        if rows is not None and not rows:
            return 0
        changed = 0
        for sql, parameters in statement.calls(self._backend.dialect, rows, values):
            changed += self._call(sql, parameters).rowcount
        return changed

    def all(
        self, statement: Statement, rows: Sequence[Row] | None = None, /, **values: Any
    ) -> list[Row]:
        if rows is not None and not rows:
            return []
        found: list[Row] = []
        for sql, parameters in statement.calls(self._backend.dialect, rows, values):
            self._call(sql, parameters, found)
        return found

    def one(self, statement: Statement, /, **values: Any) -> Row | None:
        return next(iter(self.all(statement, **values)), None)

    @contextmanager
    def transaction(self, *, reading: bool = False) -> Iterator[None]:
        """All or nothing. One that is `reading` sees the store as it was at one moment."""
        self._call(self._backend.begin_reading if reading else self._backend.begin, ())
        try:
            yield
        except BaseException:
            if self._cursor is not None:
                with suppress(StoreError):
                    self._call("ROLLBACK", ())
            raise
        self._call("COMMIT", ())

    def close(self) -> None:
        cursor, self._cursor = self._cursor, None
        if cursor is not None:
            with suppress(self._backend.error):
                cursor.connection.close()

    def _call(self, sql: str, parameters: Any, into: list[Row] | None = None) -> Any:
        try:
            if self._cursor is None:
                self._cursor = self._backend.cursor()
            self._cursor.execute(sql, parameters)
            if into is not None:
                into += self._cursor.fetchall()
        except self._backend.error as error:
            self.close()
            raise self._backend.failure(error) from None
        return self._cursor
