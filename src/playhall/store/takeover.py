"""How rooms pass from one node to another."""

from playhall.store import deliveries, directory, leases
from playhall.store.batch import StoredRoom
from playhall.store.checkpoint import Checkpoint
from playhall.store.errors import Fenced
from playhall.store.leases import Lease
from playhall.store.link import Link


def recover(link: Link, lease: Lease, seconds: float, *, replays: bool) -> None:
    """Folds what was written under the lease's name before. Its earlier holders are fenced."""
    for checkpoint in Checkpoint.leftovers(link, lease.node, replays=replays):
        while not checkpoint.step(link, lease):
            leases.renew(link, lease, seconds)


def vacate(link: Link, lease: Lease) -> None:
    """Ends a lease whose records are all folded, and puts its rooms up for adoption."""
    with link.transaction():
        leases.hold(link, lease)
        directory.disown(link, lease.node)
        deliveries.disown(link, lease.node)
        leases.retire(link, lease)


def bury(link: Link, node: str, seconds: float, *, replays: bool) -> bool:
    """Fences and vacates a node, if its lease has run out.

    The work is done under the dead node's name, so that only one survivor does it, and another
    carries on if that one dies too.
    """
    lease = leases.claim(link, node, seconds)
    if lease is None:
        return False
    try:
        recover(link, lease, seconds, replays=replays)
        vacate(link, lease)
    except Fenced:
        return False
    return True


def adopt(link: Link, lease: Lease, rooms: list[int]) -> list[StoredRoom]:
    """Takes those of `rooms` that have no owner, and the undelivered results that have none."""
    with link.transaction():
        leases.hold(link, lease)
        deliveries.adopt(link, lease.node)
        return directory.adopt(link, lease.node, rooms)


def give_up(link: Link, lease: Lease, rooms: list[int]) -> None:
    """Puts rooms of which the node has saved nothing up for adoption."""
    with link.transaction():
        leases.hold(link, lease)
        directory.give_up(link, lease.node, rooms)
