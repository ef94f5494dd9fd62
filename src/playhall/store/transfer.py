"""Copying a whole store, which may be in use, into an empty one."""

from sqlalchemy import func, insert, literal, select, tuple_, update

from playhall.store.database import Database
from playhall.store.errors import StoreError
from playhall.store.schema import chunks, metadata, nodes, plays

_ROWS = 500


def copy(source: Database, target: Database) -> dict[str, int]:
    """Copies the store as it was at one moment, all or nothing. Returns each table's rows."""
    source.check()
    target.backend.reserve()
    target.migrate()
    copied = {}
    with (
        source.backend.session(source.backend.begin_reading) as reader,
        target.backend.session(target.backend.begin_migrating) as writer,
    ):
        for table in metadata.sorted_tables:
            if writer.scalar(select(literal(1)).select_from(table).limit(1)):
                raise StoreError(f"The store at {target.backend.name} is not empty.")
        for table in metadata.sorted_tables:
            copied[table.name] = 0
            # In pages, so that memory is bounded with either driver.
            key = tuple_(*table.primary_key)
            first = query = select(table).order_by(*table.primary_key).limit(_ROWS)
            while rows := reader.execute(query).mappings().all():
                writer.execute(insert(table), [dict(row) for row in rows])
                copied[table.name] += len(rows)
                query = first.where(key > tuple(rows[-1][c.name] for c in table.primary_key))
        # No server is running on the copy, whatever its leases say.
        writer.execute(update(nodes).where(nodes.c.expires.is_not(None)).values(expires=0))
        if writer.dialect.name == "postgresql":
            for table in (chunks, plays):
                sequence = func.pg_get_serial_sequence(table.name, "id")
                writer.execute(select(func.setval(sequence, func.max(table.c.id))))
    return copied
