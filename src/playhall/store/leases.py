"""Leases: which nodes may write. A node's epoch rises whenever anyone claims its name."""

from msgspec import Struct
from sqlalchemy import func, null, or_, select, update
from sqlalchemy.dialects.postgresql import insert

from playhall.store.errors import Fenced
from playhall.store.link import Link
from playhall.store.schema import nodes
from playhall.store.statement import Now, Statement, value


class Lease(Struct, frozen=True):
    node: str
    epoch: int


class Term(Struct, frozen=True):
    """A node's lease, as the others see it."""

    epoch: int
    expires: float
    alive: bool


NODE = value("owner", nodes.c.id)
EPOCH = value("held", nodes.c.epoch)
_EXPIRY = Now() + value("seconds", nodes.c.expires)
_MINE = (nodes.c.id == NODE) & (nodes.c.epoch == EPOCH)

HELD = select(nodes.c.id, nodes.c.epoch).where(_MINE).with_for_update(read=True)
"""The lease's row, if it is still good. Nobody can raise its epoch until the transaction ends."""

_HOLD = Statement(HELD)
_CLAIM = Statement(
    insert(nodes)
    .values(id=NODE, epoch=1, expires=_EXPIRY)
    .on_conflict_do_update(
        index_elements=[nodes.c.id],
        set_={"epoch": nodes.c.epoch + 1, "expires": _EXPIRY},
        where=or_(func.coalesce(nodes.c.expires, 0) <= Now(), nodes.c.epoch <= EPOCH),
    )
    .returning(nodes.c.epoch)
)
_RENEW = Statement(update(nodes).where(_MINE).values(expires=_EXPIRY))
_RETIRE = Statement(update(nodes).where(_MINE).values(expires=null(), epoch=nodes.c.epoch + 1))
_NODES = Statement(
    select(nodes.c.id, nodes.c.epoch, nodes.c.expires, nodes.c.expires > Now())
    .where(nodes.c.expires.is_not(None))
    .order_by("id")
)


def claim(link: Link, node: str, seconds: float, overriding: int = 0) -> Lease | None:
    """Takes the name `node`, if its lease has run out or has an epoch up to `overriding`."""
    row = link.one(_CLAIM, owner=node, seconds=seconds, held=overriding)
    return None if row is None else Lease(node, row[0])


def hold(link: Link, lease: Lease) -> None:
    """Begins a transaction that only the holder of `lease` may make."""
    if link.one(_HOLD, owner=lease.node, held=lease.epoch) is None:
        raise _fenced(lease)


def renew(link: Link, lease: Lease, seconds: float) -> None:
    if not link.run(_RENEW, owner=lease.node, held=lease.epoch, seconds=seconds):
        raise _fenced(lease)


def retire(link: Link, lease: Lease) -> None:
    """Ends the lease of a node that has no records and no rooms left."""
    link.run(_RETIRE, owner=lease.node, held=lease.epoch)


def terms(link: Link) -> dict[str, Term]:
    """The lease of each node that has not retired."""
    return {node: Term(epoch, end, bool(alive)) for node, epoch, end, alive in link.all(_NODES)}


def roll(link: Link) -> dict[str, bool]:
    """Whether each node that has not retired is alive."""
    return {node: term.alive for node, term in terms(link).items()}


def _fenced(lease: Lease) -> Fenced:
    return Fenced(f"Another server has taken over the rooms of node {lease.node}.")
