"""How nodes reach each other."""

from playhall.bus.bus import Bus, BusError, Receive

__all__ = ["Bus", "BusError", "Receive"]
