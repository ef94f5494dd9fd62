"""The server's copy of a value that clients hold, and the patches that keep both true.

A client expects each number to repeat its last change (docs/deltas.md), and the mirror does the
same. What is at rest it holds in the view's own types, so one `==` in C passes over all of that.
In place of what moves it holds a `Number` or a `Mover`, which has the steps.
"""

import math
from enum import Enum
from itertools import compress, count
from operator import ne
from typing import Any

from msgspec.structs import astuple, force_setattr

from playhall.engine.movers import Mover, Number, follower
from playhall.engine.shapes import FALSE, TRUE, addresses, exact_shape, key_address, key_name, plain
from playhall.protocol.delta import LONGEST_STEP

Patch = int | float | list[Any]
"""A step, `[]` to remove, `[value]` to put, or `[address, patch, address, patch, ...]`."""

LOOKAHEAD = 8
"""The longest run of removed or inserted items that is recognised in a list."""

_NUMBERS = frozenset((int, float))
_CONSTANTS = frozenset((int, str, bool, type(None)))
_ABSENT = object()


class Mirror:
    """Follows values of an exact type, or plain ones (see shapes.py)."""

    __slots__ = ("_held", "edits", "moving")

    def __init__(self, value: object) -> None:
        self._held = _copy(value)
        self.moving = 0
        """How many things have a step."""
        self.edits: list[Any] = []
        """If the last patch was to a dict: key, patch, key, patch, for the keys that stayed."""

    def follow(self, live: Any) -> Patch | None:
        """The patch that leads to `live`. Encode it before the next call: it aliases the mirror."""
        held, self.moving, self.edits = self._held, 0, []
        if held == live:
            return None
        if type(held) is dict and isinstance(live, dict):
            keys, self.edits = self._edit_dict(held, live)
            return keys + _spell(held, self.edits) or None
        patch: list[Any] = []
        self._held = self.edit(held, live, patch, None)
        return patch[1] if patch else None

    def motion(self) -> Patch | None:
        """A patch that sets every step, for a client that was given the whole value."""
        return _motion(self._held) if self.moving else None

    def motion_of(self, key: object) -> Patch | None:
        """The same for one entry of a dict."""
        return _motion(self._held[key]) if self.moving else None

    def edit(self, held: Any, live: Any, patch: list[Any], address: object) -> Any:
        """Adds to `patch` what leads one member from `held` to `live`. Returns what to hold."""
        was, kind = type(held), type(live)
        if kind in _NUMBERS:
            if was is Number and (expected := held.value + held.step) == live:
                held.value = expected
                self.moving += 1
                return held
            if was is Number or was in _NUMBERS:
                step = live - (before := held.value if was is Number else held)
                # Past 2^53, an integer and a float can differ although their difference is 0.
                if -LONGEST_STEP < step < LONGEST_STEP and (step or live == before):
                    patch += address, (step if type(step) is int else [live] if step else 0)
                    self.moving += step != 0
                    return Number(live, step) if step else live
        elif was is dict and isinstance(live, dict):
            keys, edits = self._edit_dict(held, live)
            if keys or edits:
                patch += address, keys + _spell(held, edits)
            return held
        elif kind is list:
            if was is list:
                if edits := self._edit_list(held, live):
                    patch += address, edits
                return held
        elif shape := exact_shape(kind):
            if was is kind:
                held = Mover(kind, shape, follower(shape), list(astuple(held)))
            if type(held) is Mover:
                return held.follow(self, held, live, patch, address)
        elif not (isinstance(live, dict) or _is_constant(live)):
            live = plain(live)
            return held if held == live else self.edit(held, live, patch, address)
        return self.put(live, patch, address)

    def put(self, live: Any, patch: list[Any], address: object) -> Any:
        value = _copy(live)
        patch += address, [value]
        return value

    def _edit_dict(self, held: dict[Any, Any], live: dict[Any, Any]) -> tuple[list[Any], list[Any]]:
        """The patch that adds and removes keys, and the edits of the others by key."""
        keys: list[Any] = []
        edits: list[Any] = []
        for key, now in live.items():
            was = held.get(key, _ABSENT)
            if type(was) is Mover:
                follow = was.follow
                held[key] = follow(self, was, now, edits, key)
            elif type(was) is Number and (expected := was.value + was.step) == now:
                was.value = expected
                self.moving += 1
            elif was == now:
                continue
            elif was is _ABSENT:
                held[key] = self.put(now, keys, key_name(key))
            else:
                held[key] = self.edit(was, now, edits, key)
        if len(held) > len(live):
            gone: list[Any] = []
            for key in held.keys() - live.keys():
                del held[key]
                gone += key_name(key), []
            return gone + keys, edits
        return keys, edits

    def _edit_list(self, held: list[Any], live: list[Any]) -> list[Any]:
        patch: list[Any] = []
        unsure = True
        # The comparisons are made one by one, so each finds the list as the last edit left it.
        for index in compress(count(), map(ne, held, live)):
            if unsure and (shift := _shift(index, held, live)):
                if shift < 0:
                    held.insert(index, self.put(live[index], patch, -1 - index))
                    continue
                del held[index : index + shift]
                patch += [index, []] * shift
                if held[index] == live[index]:
                    continue
            was, now, length = held[index], live[index], len(patch)
            if type(was) is Mover:
                held[index] = was.follow(self, was, now, patch, index)
            else:
                held[index] = self.edit(was, now, patch, index)
            # An item out of its place takes more than one edit, and then so would the next.
            unsure = len(patch) > length and type(patch[-1]) is list and len(patch[-1]) != 2
        for item in live[len(held) :]:
            held.append(self.put(item, patch, len(held)))
        while len(held) > len(live):
            held.pop()
            patch += len(held), []
        return patch


def _shift(index: int, held: list[Any], live: list[Any]) -> int:
    """How many items were taken out here, or -1 if one was put in."""
    was, now = held[index], live[index]
    if type(now) in _NUMBERS or _resembles(was, now):
        return 0
    were, are = held[index + 1 : index + 1 + LOOKAHEAD], live[index + 1 : index + 1 + LOOKAHEAD]
    if were and are and _resembles(were[0], are[0]):
        return 0
    for removed, item in enumerate(were, 1):
        if _resembles(item, now):
            return removed
    return -any(_resembles(was, item) for item in are)


def _resembles(held: Any, live: Any) -> bool:
    """Whether `live` is about what was expected, and so most likely the same thing."""
    kind = type(held)
    if kind is Mover:
        return type(live) is held.kind and all(map(_resembles, held.members, astuple(live)))
    if kind is Number:
        return type(live) in _NUMBERS and abs(live - held.value - held.step) <= abs(held.step)
    if kind is dict and type(live) is dict:
        return len(held) == len(live) and all(map(_resembles, held.values(), map(live.get, held)))
    if kind is list and type(live) is list:
        return len(held) == len(live) and all(map(_resembles, held, live))
    return bool(held == live)


def _motion(held: Any) -> Patch | None:
    if type(held) is Number:
        return held.step
    kind = type(held)
    patch: list[Any] = []
    if kind is Mover:
        for field, member in zip(held.shape.fields, held.members, strict=True):
            if type(member) not in _CONSTANTS and (inner := _motion(member)):
                patch += field.address, inner
    elif kind is dict or kind is list:
        for key, member in held.items() if kind is dict else enumerate(held):
            if inner := _motion(member):
                patch += key, inner
    return (_spell(held, patch) if kind is dict else patch) or None


def _spell(held: dict[Any, Any], edits: list[Any]) -> list[Any]:
    """A dict's edits, with an address for each key."""
    positions = addresses(held) if edits and type(edits[0]) is str else None
    patch = edits.copy()
    patch[::2] = map(positions.get if positions else key_address, edits[::2])
    return patch


def _is_constant(value: object) -> bool:
    if type(value) in _CONSTANTS or value is TRUE or value is FALSE:
        return True
    return isinstance(value, Enum) and type(value.value) is str


def _copy(value: Any) -> Any:
    kind = type(value)
    if kind is float:
        if not math.isfinite(value):
            raise ValueError(f"{value} cannot be sent as JSON")
        return value
    if exact_shape(kind):
        twin = value.__copy__()
        for name, item in zip(value.__struct_fields__, astuple(value), strict=True):
            if type(item) not in _CONSTANTS:
                force_setattr(twin, name, _copy(item))
        return twin
    if kind is list:
        return [_copy(item) for item in value]
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return value if _is_constant(value) else plain(value)
