"""Where a hall calls the program that it runs in."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from msgspec import Struct

from playhall.protocol.events import Person


class Credentials(Struct, frozen=True):
    """What a client showed as it connected."""

    auth: Mapping[str, Any]
    """The Socket.IO `auth` object, with any fields of your own."""
    headers: Mapping[str, str]
    """Those of the request that opened the connection, by lower-case name."""
    address: str | None


class User(Struct, frozen=True):
    """One of your own users. The same `id` is always the same player."""

    id: str
    name: str


class Hooks(Struct, frozen=True, kw_only=True):
    authenticate: Callable[[Credentials], Awaitable[User | None]] | None = None
    """Says who is connecting. None turns them away."""
    load_player: Callable[[Person, str], Awaitable[Any]] | None = None
    """Given a player and a game's name, returns what the rules see as `Player.data`."""
    on_result: Callable[[Any], Awaitable[None]] | None = None
    """Called at least once for each finished match, after it is stored."""
    resources: Any = None
    """The first argument of every job."""
