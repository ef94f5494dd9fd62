"""How nodes reach each other: in one process, or through Redis."""

from playhall.bus.bus import Bus, BusError, Receive
from playhall.bus.local import LocalBus

__all__ = ["Bus", "BusError", "LocalBus", "Receive"]
