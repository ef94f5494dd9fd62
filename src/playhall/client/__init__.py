"""A typed async client for bots, tests and the terminal app."""

from playhall.client.client import Client, Status
from playhall.client.line import Disconnected
from playhall.protocol.delta import Update
from playhall.protocol.errors import Refusal

__all__ = ["Client", "Disconnected", "Refusal", "Status", "Update"]
