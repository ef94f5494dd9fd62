"""Results that wait for the host application to take them."""

from sqlalchemy import delete, literal, null, select, tuple_, update

from playhall.store import codec
from playhall.store.batch import Finished
from playhall.store.leases import NODE
from playhall.store.link import Link
from playhall.store.schema import deliveries
from playhall.store.statement import MOST, Statement, given, insert_given, value

_KEY = tuple_(deliveries.c.room, deliveries.c.number)
_ADD = Statement(
    insert_given(
        deliveries, "room number result", node=NODE, due=literal(0.0), attempts=literal(0)
    ).on_conflict_do_nothing()
)
_DUE = Statement(
    select(deliveries.c.result, deliveries.c.attempts)
    .where(deliveries.c.node == NODE, deliveries.c.due <= value("now", deliveries.c.due))
    .order_by(deliveries.c.due, deliveries.c.room, deliveries.c.number)
    .limit(MOST)
)
_DONE = Statement(delete(deliveries).where(_KEY.in_(select(given(*_KEY.clauses)))))
_later = given(*_KEY.clauses, deliveries.c.due)
_POSTPONE = Statement(
    update(deliveries)
    .where(deliveries.c.room == _later.c.column1, deliveries.c.number == _later.c.column2)
    .values(due=_later.c.column3, attempts=deliveries.c.attempts + 1)
)
_DISOWN = Statement(update(deliveries).where(deliveries.c.node == NODE).values(node=null()))
_ADOPT = Statement(update(deliveries).where(deliveries.c.node.is_(None)).values(node=NODE))


def add(link: Link, node: str, results: list[Finished]) -> None:
    link.run(_ADD, [(f.room, f.match, codec.encode(f)) for f in results], owner=node)


def due(link: Link, node: str, now: float, most: int) -> list[tuple[Finished, int]]:
    """Results to deliver now, each with the number of its failed attempts."""
    rows = link.all(_DUE, owner=node, now=now, most=most)
    return [(codec.decode_result(result), attempts) for result, attempts in rows]


def settle(link: Link, outcomes: list[tuple[Finished, float | None]]) -> None:
    """Each result is due again at the time beside it, or else is forgotten."""
    link.run(_DONE, [(f.room, f.match) for f, again in outcomes if again is None])
    link.run(_POSTPONE, [(f.room, f.match, again) for f, again in outcomes if again is not None])


def disown(link: Link, node: str) -> None:
    link.run(_DISOWN, owner=node)


def adopt(link: Link, node: str) -> None:
    link.run(_ADOPT, owner=node)
