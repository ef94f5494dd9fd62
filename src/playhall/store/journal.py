"""A node's journal: one appended record for each commit, and the checkpoints that fold them."""

from sqlalchemy.dialects.postgresql import insert

from playhall.store import codec, deliveries, directory, leases, players, ratings, sanctions
from playhall.store.batch import Batch, Receipt
from playhall.store.checkpoint import Checkpoint
from playhall.store.leases import Lease
from playhall.store.link import Link
from playhall.store.sanctions import Sanction
from playhall.store.schema import records
from playhall.store.statement import Statement, value

CHECKPOINT_BYTES = 16 << 20
CHECKPOINT_RECORDS = 2000
"""Bounds on memory, on recovery, and on the records that a read has to search."""

_FIELDS = ("seq", "results", "saves")
_APPEND = Statement(
    insert(records)
    .from_select(
        ["node", "epoch", *_FIELDS],
        leases.HELD.add_columns(*(value(name, records.c[name]) for name in _FIELDS)),
    )
    .on_conflict_do_nothing()
)


class Journal:
    def __init__(self, link: Link, lease: Lease, *, replays: bool) -> None:
        self.lease = lease
        self._link = link
        self._replays = replays
        self._seq = -1
        self._filling: Checkpoint | None = None
        self._folding: Checkpoint | None = None

    def append(self, batch: Batch, *, deliver: bool) -> Receipt:
        link, lease = self._link, self.lease
        if batch.seq <= self._seq:
            return self._recall(batch)
        saves = codec.encode(batch.saves)
        results = codec.encode(batch.results) if batch.results else None
        record = {"owner": lease.node, "held": lease.epoch, "seq": batch.seq}
        receipt = None
        if (
            batch.guests
            or batch.opened
            or batch.closed
            or batch.seats
            or batch.flags
            or any(deliver or finished.ranked for finished in batch.results)
        ):
            with link.transaction():
                if link.run(_APPEND, saves=saves, results=results, **record):
                    receipt = self._write_rows(batch, deliver)
        # Moves and casual results take one statement: the fence, the write and the commit.
        elif link.run(_APPEND, saves=saves, results=results, **record):
            receipt = Receipt()
        if receipt is None:
            receipt = self._recall(batch)
        self._seq = batch.seq
        if self._filling is None:
            self._filling = Checkpoint(lease, batch.seq, replays=self._replays)
        size = len(saves) + len(results or b"")
        self._filling.add(batch.seq, size, batch.saves, batch.results, batch.closed)
        return receipt

    @property
    def pressing(self) -> bool:
        """A checkpoint is under way, or due."""
        filling = self._filling
        return self._folding is not None or (
            filling is not None
            and (filling.size >= CHECKPOINT_BYTES or filling.length >= CHECKPOINT_RECORDS)
        )

    def fold(self) -> bool:
        """Takes one step of a checkpoint. False if there was nothing to fold."""
        if self._folding is None:
            self._folding, self._filling = self._filling, None
        if self._folding is None:
            return False
        if self._folding.step(self._link, self.lease):
            self._folding = None
        return True

    def _write_rows(self, batch: Batch, deliver: bool) -> Receipt:
        link, node = self._link, self.lease.node
        players.add_guests(link, batch.guests)
        smooth = directory.write(link, node, batch)
        receipt = Receipt() if smooth else self._losses(batch)
        receipt.ratings = ratings.apply(link, batch.results)
        flags = (Sanction(f.player, "flag", f"{f.game}: {f.reason}") for f in batch.flags)
        sanctions.impose(link, flags)
        if deliver:
            deliveries.add(link, node, batch.results)
        return receipt

    def _recall(self, batch: Batch) -> Receipt:
        """The receipt of a batch that is stored already, unless the lease is lost."""
        leases.hold(self._link, self.lease)
        receipt = self._losses(batch)
        receipt.ratings = ratings.changes(self._link, batch.results)
        return receipt

    def _losses(self, batch: Batch) -> Receipt:
        return Receipt(
            lost_codes=directory.lost_codes(self._link, batch),
            lost_seats=directory.lost_seats(self._link, self.lease.node, batch),
        )
