"""A snapshot: all that a match is, as MessagePack."""

from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from playhall.game import Game

G = TypeVar("G")


class Timer(Struct, array_like=True, gc=False):
    due: float
    method: str
    args: bytes


class Job(Struct, array_like=True, gc=False):
    method: str
    args: bytes
    then: str
    failed: str
    timeout: float | None


class Frame(Struct, Generic[G], array_like=True):
    """Stored by position: add fields only at the end, with a default."""

    version: int
    game: G
    key: bytes
    """Seeds the generator, with `rolls` as its position."""
    rolls: int = 0
    now: float = 0.0
    tick: int = 0
    ids: dict[int, int] = {}
    """Each seat's last accepted action id."""
    timers: dict[str, Timer] = {}
    jobs: dict[int, Job] = {}
    serial: int = 0
    """Numbers jobs, and timers that have no key."""


class SnapshotError(Exception):
    """A stored snapshot does not fit the game as it is written now."""


encode_frame = msgspec.msgpack.Encoder().encode
_decode_untyped = msgspec.msgpack.Decoder(Frame[Any]).decode


def read_frame(game: type[Game], snapshot: bytes) -> Frame[Game]:
    """Reads a snapshot that an earlier run stored, migrating it if the game's version rose."""
    try:
        frame = _decode_untyped(snapshot)
        if frame.version > game.version:
            raise ValueError(f"it was stored by version {frame.version}, which is newer")
        for version in range(frame.version, game.version):
            frame.game = game.migrate(frame.game, version)
        state = encode_frame(frame.game)
        frame.game = msgspec.msgpack.decode(state, type=game)
        frame.version = game.version
        kept = encode_frame(frame.game)
        if kept != state:
            _check_nothing_lost(msgspec.msgpack.decode(state), msgspec.msgpack.decode(kept))
    except Exception as error:
        raise SnapshotError(f"{game.name}: {error}") from error
    return frame


def _check_nothing_lost(stored: object, kept: object) -> None:
    """msgspec drops the unknown fields of nested Structs in silence."""
    if isinstance(stored, dict) and isinstance(kept, dict):
        for name, value in stored.items():
            if name not in kept:
                raise ValueError(f"the stored field {name!r} is gone; remove it in `migrate`")
            _check_nothing_lost(value, kept[name])
    elif isinstance(stored, list) and isinstance(kept, list):
        for pair in zip(stored, kept, strict=False):
            _check_nothing_lost(*pair)
