"""Who plays, as the rules see them."""

from typing import Any, TypeAlias

from msgspec import Struct

Seat: TypeAlias = int
"""A place in a room, counted from 0."""


class Character(Struct, frozen=True):
    """Something to pick before the start. With a capacity above one it is a role or a team."""

    id: str
    name: str = ""
    description: str = ""
    capacity: int = 1
    color: str | None = None
    icon: str | None = None
    """An emoji, or a letter or two."""


class Player(Struct, frozen=True):
    id: str
    name: str
    character: str | None = None
    team: int | None = None
    bot: bool = False
    connected: bool = True
    data: Any = None
    """What the server's `load_player` returned, as the game's `PlayerData` if it has one."""
