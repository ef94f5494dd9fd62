"""The store, as one server sees it."""

import logging
import time
from contextlib import closing, suppress

from playhall.store import directory, leases, retention, takeover
from playhall.store.batch import Batch, Receipt, StoredRoom
from playhall.store.database import Database
from playhall.store.errors import Fenced, InUse, StoreError
from playhall.store.journal import Journal
from playhall.store.leases import Lease
from playhall.store.link import Link

log = logging.getLogger("playhall.store")

_SOLE = "main"
_ALL = 2**62
_SWEEP_EVERY = 60
_FOLD_EVERY = 30
"""In calls of `tidy`."""


class Store(Database):
    """Everything but `read` belongs to one thread.

    A store with a `node` name is one of several, and gets rooms through `bury` and `adopt`.
    One without takes all rooms when it opens.
    """

    def __init__(
        self,
        url: str,
        *,
        replay_days: float = 30,
        token_days: float = 90,
        lease_seconds: float = 5,
        node: str | None = None,
    ) -> None:
        super().__init__(url, lease_seconds)
        self.node = node or _SOLE
        self.replay_days = replay_days
        self.token_days = token_days
        self.lease_seconds = lease_seconds
        self.deliver = False
        """Whether results are kept until `on_result` has taken them."""
        self._epoch = 0
        self._journal: Journal | None = None
        self._reserved = False
        self._tidied = 0
        self._busy = False
        self._sweeping = False

    def open(self) -> list[StoredRoom]:
        """Takes a new lease and returns the node's live rooms. Call it again after `Fenced`."""
        self._journal = None
        try:
            self._reserved = self.backend.reserve()
            self.migrate()
            lease = self._claim()
            takeover.recover(self.writer, lease, self.lease_seconds, replays=self._replays)
            self._journal = Journal(self.writer, lease, replays=self._replays)
            if self.node == _SOLE:
                for node in leases.roll(self.writer).keys() - {_SOLE}:
                    self.bury(node)
                self.adopt(list(directory.orphans(self.writer)))
            return self.owned()
        except BaseException:
            self._journal = None
            super().close()
            raise

    def commit(self, batch: Batch) -> Receipt:
        """Stores the batch durably. After a StoreError, commit the very same batch again.

        `seq` must rise from batch to batch, and nothing in a batch may be changed afterwards.
        After `Fenced`, forget the batch and `open` again.
        """
        journal = self._opened()
        try:
            receipt = journal.append(batch, deliver=self.deliver)
        except StoreError:
            raise
        except Exception:
            # It would fail every time, and hold up all later batches for good.
            log.exception("A batch holds something that cannot be stored.")
            raise Fenced("Every room goes back to what was stored last.") from None
        self._busy = True
        if journal.pressing:
            try:
                journal.fold()
            except StoreError as error:
                log.debug("A checkpoint has to wait: %s", error)
        return receipt

    def tidy(self) -> None:
        """Does a little housekeeping. Call it about once a second."""
        journal = self._opened()
        self._tidied += 1
        idle, self._busy = not self._busy, False
        if idle or self._tidied % _FOLD_EVERY == 0:
            for _ in range(4 if idle else 1):
                journal.fold()
        if self._sweeping or self._tidied % _SWEEP_EVERY == 1:
            self._sweeping = self.write(retention.sweep, self.replay_days, self.token_days)

    def checkpoint(self) -> None:
        """Folds every record of this node."""
        journal = self._opened()
        while journal.fold():
            pass

    def renew(self) -> None:
        """Call it several times in each lease. A store that keeps other servers out needs none."""
        if not self._reserved:
            leases.renew(self.writer, self._opened().lease, self.lease_seconds)

    def bury(self, node: str) -> bool:
        """Fences a node whose lease has run out, and puts its rooms up for adoption.

        It has a link of its own, so any thread may call it, and commits go on meanwhile.
        """
        with closing(Link(self.backend)) as link:
            return takeover.bury(link, node, self.lease_seconds, replays=self._replays)

    def adopt(self, rooms: list[int]) -> list[StoredRoom]:
        """Takes those that have no owner. After a StoreError, call it with the same ones again."""
        return takeover.adopt(self.writer, self._opened().lease, rooms)

    def give_up(self, rooms: list[int]) -> None:
        """Undoes `adopt`, for rooms that this node could not load."""
        takeover.give_up(self.writer, self._opened().lease, rooms)

    def owned(self) -> list[StoredRoom]:
        """This node's rooms, as of its last commit."""
        self.checkpoint()
        return directory.owned(self.writer, self.node)

    def hand_over(self) -> None:
        """Ends the lease and puts this node's rooms up for adoption. No commit may follow."""
        self.checkpoint()
        self._journal = None
        # A commit whose outcome is unknown may have left a record, or may still be on its way.
        if lease := leases.claim(self.writer, self.node, self.lease_seconds, self._epoch):
            self._epoch = lease.epoch
            takeover.recover(self.writer, lease, self.lease_seconds, replays=self._replays)
            takeover.vacate(self.writer, lease)

    def close(self) -> None:
        """Hands over if it can. What was committed is safe either way."""
        with suppress(StoreError):
            self.hand_over()
        self._journal = None
        super().close()

    @property
    def _replays(self) -> bool:
        return self.replay_days > 0

    def _opened(self) -> Journal:
        if self._journal is None:
            raise StoreError(f"The store at {self.backend.name} is not open.")
        return self._journal

    def _claim(self) -> Lease:
        """The first time, it waits out the lease of a server that may have crashed."""
        deadline = time.monotonic() + (0 if self._epoch else self.lease_seconds + 0.5)
        overriding = _ALL if self._reserved else self._epoch
        while self._has_rival() or not (
            lease := leases.claim(self.writer, self.node, self.lease_seconds, overriding)
        ):
            if time.monotonic() >= deadline:
                raise self._in_use()
            time.sleep(0.1)
        self._epoch = lease.epoch
        if self._has_rival():
            raise self._in_use()
        return lease

    def _has_rival(self) -> bool:
        """A node on no bus and the nodes of a cluster would each hide rooms from the other."""
        roll = {} if self._reserved else leases.roll(self.writer)
        return any(up and (node == _SOLE) != (self.node == _SOLE) for node, up in roll.items())

    def _in_use(self) -> InUse:
        return InUse(
            f"Another server is using the store at {self.backend.name}: "
            "stop that one, or run both with --redis."
        )
