"""The server's copy of a value that clients hold, and the patches that keep both true.

A client expects each number to repeat its last change (docs/deltas.md). The mirror does the same,
in objects of the view's own types, so one `==` in C passes over all that went as expected, and
Python looks only at the surprises.
"""

import math
import struct
from collections.abc import Callable, Iterable
from enum import Enum
from operator import setitem
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, force_setattr

from playhall.engine.shapes import (
    FALSE,
    TRUE,
    Shape,
    addresses,
    key_address,
    key_name,
    plain,
    shape_of,
)
from playhall.protocol.delta import LONGEST_STEP

Patch = int | float | list[Any] | tuple[Any, ...]
"""A step, `[]` to remove, `[value]` to put, or `[address, patch, address, patch, ...]`.

Those that add or remove a dict's key are tuples.
"""

Setter = Callable[[Any, Any, Any], None]

LOOKAHEAD = 8
"""The longest run of removed items that is recognised in a list."""

_NUMBERS = frozenset((int, float))
_CONSTANTS = frozenset((int, str, bool, type(None)))
_ABSENT = object()
_WHOLE = 1.5 * 2**52
"""Adding this to a float and taking it away rounds it, in a fraction of `round`'s time."""
_pack = struct.Struct("<d").pack


class _Mover(Struct, gc=False):
    """A number whose step is not zero."""

    holder: Any
    key: Any
    store: Setter
    step: float
    value: float
    before: float = 0


class Mirror:
    """Follows values of an exact type, or plain ones (see shapes.py)."""

    __slots__ = ("_box", "edits", "movers")

    def __init__(self, value: object) -> None:
        self._box = [_copy(value)]
        self.movers: dict[tuple[int, Any], _Mover] = {}
        self.edits: dict[Any, Patch] = {}
        """The last patch by key, if it was to a dict."""

    def follow(self, live: Any) -> Patch | None:
        """The patch that leads to `live`. Encode it before the next call: it aliases the mirror."""
        for mover in self.movers.values():
            mover.before = value = mover.value
            mover.value = value = value + mover.step
            mover.store(mover.holder, mover.key, value)
        held = self._box[0]
        if held == live:
            return None
        if type(held) is dict and isinstance(live, dict):
            self.edits = self._edit_dict(held, live)
            return _spell(held, self.edits) or None
        return self._edit(self._box, 0, setitem, held, live)

    def motion(self) -> Patch | None:
        """A patch that sets every step, for a client that was given the whole value."""
        return self._motion(self._box, 0, self._box[0]) if self.movers else None

    def motion_of(self, key: object) -> Patch | None:
        """The same for one entry of a dict."""
        held = self._box[0]
        return self._motion(held, key, held[key]) if self.movers else None

    def _edit(self, holder: Any, key: Any, store: Setter, held: Any, live: Any) -> Patch | None:
        kind = type(live)
        if kind in _NUMBERS:
            if type(held) in _NUMBERS:
                return self._edit_number(holder, key, store, held, live)
        elif kind is type(held) and (shape := shape_of(kind)):
            return self._edit_struct(shape, held, live) or None
        elif isinstance(live, dict):
            if type(held) is dict:
                return _spell(held, self._edit_dict(held, live)) or None
        elif kind is list:
            if type(held) is list:
                return self._edit_list(held, live) or None
        elif not _is_constant(live) and not _is_exact_struct(live):
            live = plain(live)
            return None if held == live else self._edit(holder, key, store, held, live)
        self._forget(holder, key, held)
        value = _copy(live)
        store(holder, key, value)
        return [value]

    def _edit_number(self, holder: Any, key: Any, store: Setter, held: Any, live: Any) -> Patch:
        place = id(holder), key
        mover = self.movers.get(place)
        step = live - (held if mover is None else mover.before)
        store(holder, key, live)
        if step and -LONGEST_STEP < step < LONGEST_STEP:
            if mover is None:
                self.movers[place] = _Mover(holder, key, store, step, live)
            else:
                mover.step, mover.value = step, live
            return step if type(step) is int else [live]
        if mover is not None:
            del self.movers[place]
        return [_copy(live)] if step else 0

    def _edit_struct(self, shape: Shape, held: Any, live: Any) -> list[Any]:
        patch: list[Any] = []
        run_end = -1
        for field in shape.fields:
            name = field.name
            was, now = getattr(held, name), getattr(live, name)
            if was == now:
                continue
            kind, at = type(now), field.address
            inner: Patch | None
            # The first two cases are `_edit`'s, and nearly all that there are.
            if kind is type(was) and kind in _NUMBERS:
                inner = self._edit_number(held, name, force_setattr, was, now)
                long = kind is float and (now * 1e4 + _WHOLE - _WHOLE) / 1e4 != now
                if long and inner and type(at) is int:
                    # Its bytes are shorter than its digits, even as the base64 that JSON makes.
                    if at == run_end:
                        patch[-1] += _pack(now)
                    else:
                        patch += at, _pack(now)
                    run_end = at + 1
                    continue
            elif kind is type(was) and (nested := shape_of(kind)):
                inner = self._edit_struct(nested, was, now) or None
            else:
                inner = self._edit(held, name, force_setattr, was, now)
            if inner is not None:
                patch += at, inner
                run_end = -1
        return patch

    def _edit_dict(self, held: dict[Any, Any], live: dict[Any, Any]) -> dict[Any, Patch]:
        edits: dict[Any, Patch] = {}
        for key, now in live.items():
            was = held.get(key, _ABSENT)
            if was == now:
                continue
            if was is _ABSENT:
                held[key] = value = _copy(now)
                edits[key] = (value,)
            elif (inner := self._edit(held, key, setitem, was, now)) is not None:
                edits[key] = inner
        if len(held) > len(live):
            gone: dict[Any, Patch] = dict.fromkeys(held.keys() - live.keys(), ())
            for key in gone:
                self._forget(held, key, held.pop(key))
            return gone | edits
        return edits

    def _edit_list(self, held: list[Any], live: list[Any]) -> list[Any]:
        patch: list[Any] = []
        for index, now in enumerate(live):
            if index == len(held):
                held.append(_ABSENT)
            if held[index] == now:
                continue
            if removed := _removed_at(index, held, live):
                for _ in range(removed):
                    self._forget(held, index, held.pop(index))
                    patch += index, []
            elif (inner := self._edit(held, index, setitem, held[index], now)) is not None:
                patch += index, inner
        for index in range(len(held) - 1, len(live) - 1, -1):
            self._forget(held, index, held.pop())
            patch += index, []
        return patch

    def _forget(self, holder: Any, key: Any, held: Any) -> None:
        if type(held) in _NUMBERS:
            self.movers.pop((id(holder), key), None)
        elif self.movers:
            for inner, member in _members(held):
                self._forget(held, inner, member)

    def _motion(self, holder: Any, key: Any, held: Any) -> Patch | None:
        if type(held) in _NUMBERS:
            mover = self.movers.get((id(holder), key))
            return None if mover is None else mover.step
        steps: dict[Any, Patch] = {}
        movers, number = self.movers, id(held)
        for inner, member in _members(held):
            if type(member) in _NUMBERS:
                if mover := movers.get((number, inner)):
                    steps[inner] = mover.step
            elif type(member) is not str and (patch := self._motion(held, inner, member)):
                steps[inner] = patch
        if not steps:
            return None
        if type(held) is dict:
            return _spell(held, steps)
        shape = shape_of(type(held))
        flat: list[Any] = []
        for inner, patch in steps.items():
            flat += inner if shape is None else shape.addresses[inner], patch
        return flat


def _removed_at(index: int, held: list[Any], live: list[Any]) -> int:
    """How many items were taken out here, so that those behind need not be sent again."""
    ahead = held[index + 1 : index + 1 + LOOKAHEAD]
    shifted = ahead[:1] != live[index + 1 : index + 2] and live[index] in ahead
    # Movers are filed under their index, so numbers stay where they are.
    if shifted and _NUMBERS.isdisjoint(map(type, held)):
        return ahead.index(live[index]) + 1
    return 0


def _spell(held: dict[Any, Any], edits: dict[Any, Patch]) -> list[Any]:
    """A dict's edits as a patch. Removals and additions go by name, before all else."""
    first: list[Any] = []
    rest: list[Any] = []
    positions = addresses(held) if type(next(iter(held), None)) is str else {}
    for key, patch in edits.items():
        if type(patch) is tuple:
            first += key_name(key), patch
        else:
            rest += positions[key] if positions else key_address(key), patch
    return first + rest


def _members(held: Any) -> Iterable[tuple[Any, Any]]:
    if type(held) is dict:
        return held.items()
    if type(held) is list:
        return enumerate(held)
    if isinstance(held, Struct):
        return zip(held.__struct_fields__, astuple(held), strict=True)
    return ()


def _is_constant(value: object) -> bool:
    if type(value) in _CONSTANTS or value is TRUE or value is FALSE:
        return True
    return isinstance(value, Enum) and type(value.value) is str


def _is_exact_struct(value: object) -> bool:
    shape = shape_of(type(value))
    return shape is not None and shape.exact


def _copy(value: Any) -> Any:
    kind = type(value)
    if kind is float:
        if not math.isfinite(value):
            raise ValueError(f"{value} cannot be sent as JSON")
        return value
    if _is_constant(value):
        return value
    if kind is list:
        return [_copy(item) for item in value]
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    if not _is_exact_struct(value):
        return plain(value)
    twin = value.__copy__()
    for name, item in _members(value):
        if type(item) not in _CONSTANTS:
            force_setattr(twin, name, _copy(item))
    return twin
