"""Copying a whole store, which may be in use, into an empty one."""

from collections.abc import Iterator

from sqlalchemy import Table, func, select, tuple_, update

from playhall.store.database import Database
from playhall.store.errors import StoreError
from playhall.store.link import Link
from playhall.store.schema import chunks, metadata, nodes, plays
from playhall.store.statement import Row, Statement, insert_given, value

_PAGE = 512

_EXPIRE = Statement(update(nodes).where(nodes.c.expires.is_not(None)).values(expires=0.0))
_RESEQUENCE = [
    Statement(select(func.setval(func.pg_get_serial_sequence(t.name, "id"), func.max(t.c.id))))
    for t in (chunks, plays)
]


def copy(source: Database, target: Database) -> dict[str, int]:
    """Copies the store as it was at one moment, all or nothing. Returns each table's rows."""
    source.check()
    target.backend.reserve()
    target.migrate()
    reader, writer = source.writer, target.writer
    with reader.transaction(reading=True), writer.transaction():
        for table in metadata.sorted_tables:
            if next(_pages(writer, table), None):
                raise StoreError(f"The store at {target.backend.name} is not empty.")
        copied = {}
        for table in metadata.sorted_tables:
            add = Statement(insert_given(table, " ".join(table.c.keys())))
            copied[table.name] = sum(writer.run(add, rows) for rows in _pages(reader, table))
        # No server is running on the copy, whatever its leases say.
        writer.run(_EXPIRE)
        if target.backend.dialect.name == "postgresql":
            for statement in _RESEQUENCE:
                writer.all(statement)
    return copied


def _pages(link: Link, table: Table) -> Iterator[list[Row]]:
    """Every table's key is its first columns."""
    key = list(table.primary_key)
    names = [f"after_{column.name}" for column in key]
    first = select(table).order_by(*key).limit(_PAGE)
    later = Statement(first.where(tuple_(*key) > tuple_(*map(value, names, key))))
    rows = link.all(Statement(first))
    while rows:
        yield rows
        rows = link.all(later, **dict(zip(names, rows[-1], strict=False)))
