"""Plays a game in a test: no sockets, no event loop and no sleeps."""

from playhall.testing.seating import BrokenRule, TableError
from playhall.testing.strict import StrictTable
from playhall.testing.table import PendingJob, Table

__all__ = ["BrokenRule", "PendingJob", "StrictTable", "Table", "TableError"]
