"""Core statements, compiled once for each kind of database, and the SQL in which those differ."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import (
    BigInteger,
    BindParameter,
    ClauseElement,
    ColumnElement,
    Dialect,
    Double,
    Subquery,
    Table,
    TextualSelect,
    bindparam,
    column,
    select,
    text,
    true,
)
from sqlalchemy.dialects.postgresql import Insert, insert
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row = tuple[Any, ...]

MOST: BindParameter[int] = bindparam("most", None, BigInteger)
"""The usual LIMIT."""

_GIVEN = "<given>"
_SLICE = 128
"""Rows in one SQLite statement. Each count is prepared apart, so there should be few counts."""


class Now(FunctionElement[float]):
    """Unix time on the database's clock, which all nodes share."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _now_in_sqlite(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Now, "postgresql")
def _now_in_postgresql(element: Now, compiler: SQLCompiler, **options: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


class Holds(FunctionElement[int]):
    """Above zero if the bytes of the first argument contain those of the second."""

    inherit_cache = True


@compiles(Holds, "sqlite")
def _holds_in_sqlite(element: Holds, compiler: SQLCompiler, **options: Any) -> str:
    return f"instr({compiler.process(element.clauses, **options)})"


@compiles(Holds, "postgresql")
def _holds_in_postgresql(element: Holds, compiler: SQLCompiler, **options: Any) -> str:
    return f"pg_catalog.position({compiler.process(element.clauses, **options)})"


class _Given(TextualSelect):
    inherit_cache = True


@compiles(_Given, "sqlite")
def _given_in_sqlite(element: _Given, compiler: SQLCompiler, **options: Any) -> str:
    return _GIVEN


@compiles(_Given, "postgresql")
def _given_in_postgresql(element: _Given, compiler: SQLCompiler, **options: Any) -> str:
    columns = element.selected_columns
    arrays = ", ".join(f"%({c.name})b::{c.type.compile(compiler.dialect)}[]" for c in columns)
    return f"SELECT * FROM unnest({arrays}) AS t({', '.join(c.name for c in columns)})"


def given(*like: ColumnElement[Any]) -> Subquery:
    """The rows that are passed when the statement is run, with columns `column1` and so on.

    Many rows go in one call, because each call to a driver waits its turn for the GIL.
    """
    columns = (column(f"column{n}", model.type) for n, model in enumerate(like, 1))
    return _Given(text(_GIVEN), [*columns]).subquery("given")


def value(name: str, like: ColumnElement[Any]) -> BindParameter[Any]:
    """A value that is passed by name when the statement is run."""
    return bindparam(name, None, like.type)


def insert_given(table: Table, names: str, **shared: ColumnElement[Any]) -> Insert:
    """Inserts the given rows into the columns `names`. SQLite takes the same ON CONFLICT."""
    rows = given(*(table.c[name] for name in names.split()))
    # Without a WHERE, SQLite would read a following ON CONFLICT as part of a join.
    source = select(*rows.c, *shared.values()).where(true())
    return insert(table).from_select([*names.split(), *shared], source)


class Statement:
    """A statement that goes to the driver directly, at a tenth of the cost of Core's `execute`."""

    def __init__(self, clause: ClauseElement) -> None:
        self._clause = clause
        self._compiled: dict[str, _Compiled] = {}

    def calls(
        self, dialect: Dialect, rows: Sequence[Row] | None, values: Mapping[str, Any]
    ) -> Iterator[tuple[str, Any]]:
        """The SQL and the parameters of each call to the driver."""
        compiled = self._compiled.get(dialect.name)
        if compiled is None:
            compiled = self._compiled[dialect.name] = _Compiled(self._clause, dialect)
        named = {**compiled.constants, **values}
        if compiled.order is None:
            for n, array in enumerate(zip(*rows or (), strict=True), 1):
                named[f"column{n}"] = list(array)
            yield compiled.sql, named
            return
        placed = [named[name] for name in compiled.order]
        if rows is None:
            yield compiled.sql, placed
            return
        marks = f"({','.join('?' * len(rows[0]))})"
        at = compiled.sql.partition(_GIVEN)[0].count("?")
        for start in range(0, len(rows), _SLICE):
            part = rows[start : start + _SLICE]
            sql = compiled.sql.replace(_GIVEN, "VALUES " + ",".join([marks] * len(part)))
            yield sql, [*placed[:at], *chain.from_iterable(part), *placed[at:]]


class _Compiled:
    def __init__(self, clause: ClauseElement, dialect: Dialect) -> None:
        compiled = clause.compile(dialect=dialect, compile_kwargs={"render_postcompile": True})
        assert isinstance(compiled, SQLCompiler)
        self.sql = compiled.string
        self.constants = {k: v for k, v in (compiled.params or {}).items() if v is not None}
        self.order = compiled.positiontup
