"""Storage: one implementation for SQLite and PostgreSQL."""

from playhall.store.clerk import Clerk
from playhall.store.errors import Fenced, StoreError
from playhall.store.store import Store

__all__ = ["Clerk", "Fenced", "Store", "StoreError"]
