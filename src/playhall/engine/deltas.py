"""Patches for many viewers, each distinct piece of which is worked out once.

A view is split into its fields. A `Track` follows one field's value for all who see that value,
or a `Subset` of it. A `Place` says which tracks a client is on; those in one place who see one
view get one patch.
"""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from playhall.engine.mirror import Mirror, Patch
from playhall.engine.shapes import (
    Address,
    Field,
    Shape,
    addresses,
    comparable,
    key_address,
    key_name,
    shape_of,
)
from playhall.game.grid import Subset

Keys = frozenset[Any]

_encode = msgspec.json.Encoder().encode
_WHOLE = Shape((Field("", "", exact=False),))
"""The shape of a view that cannot be split."""


class _Pieces(dict[Any, bytes]):
    """The text of one edit for each key, made when it is first asked for."""

    __slots__ = ("_edit",)

    def __init__(self, edit: Callable[[Any], tuple[Address, Patch | None]]) -> None:
        self._edit = edit

    def __missing__(self, key: object) -> bytes:
        edit = self._edit(key)
        text = self[key] = b"" if edit[1] is None else _encode(edit)[1:-1]
        return text


class _Entries:
    """What one round did to each entry of a dict. Patches for its subsets are joined from these."""

    __slots__ = ("_edits", "_puts", "_removals", "_steps")

    def __init__(self, mirror: Mirror, source: Any) -> None:
        edits = zip(mirror.edits[::2], mirror.edits[1::2], strict=True)
        self._edits = {key: _encode((key_address(key), patch))[1:-1] for key, patch in edits}
        self._steps = _Pieces(lambda key: (key_address(key), mirror.motion_of(key)))
        self._puts = _Pieces(lambda key: (key_name(key), [source[key]]))
        self._removals = _Pieces(lambda key: (key_name(key), []))

    def patch(self, leg: "Leg", chosen: Keys, entered: Keys) -> bytes:
        assert leg.window is not None
        kept = chosen - entered if entered else chosen
        pieces = list(map(self._edits.get, kept)) if self._edits else []
        if leg.late:
            pieces += map(self._steps.__getitem__, leg.late & kept)
        if entered:
            pieces += map(self._puts.__getitem__, entered)
        if len(kept) < len(leg.window):
            pieces += map(self._removals.__getitem__, leg.window - kept)
        text = b",".join(filter(None, pieces))
        return text and b"[%b]" % text


class Track:
    __slots__ = (
        "_entries",
        "_text",
        "field",
        "mirror",
        "patch",
        "prefix",
        "round",
        "source",
        "value",
    )

    def __init__(self, field: Field, source: object, value: object, round: int) -> None:
        self.field = field
        self.prefix = b"" if field is _WHOLE.fields[0] else _encode(field.address) + b","
        self.mirror = Mirror(value)
        self.round = round
        self.source = source
        self.value = value
        """The source in the form that the mirror follows. Both are good only in their round."""
        self.patch: Patch | None = None
        self._text = b""
        self._entries: _Entries | None = None

    def follow(self, source: object, value: object, round: int) -> None:
        self.round, self.source, self.value = round, source, value
        self.patch = self.mirror.follow(value)
        self._text, self._entries = b"", None

    def text(self) -> bytes:
        if not self._text:
            self._text = _encode(self.patch)
        return self._text

    def entries(self) -> _Entries:
        if self._entries is None:
            self._entries = _Entries(self.mirror, self.source)
        return self._entries

    def catch_up(self) -> bytes:
        """The patch for a client that has the last value, but none of its steps."""
        patch, motion = self.patch, self.mirror.motion()
        if isinstance(patch, list) and isinstance(motion, list):
            patch = patch + motion
        elif patch is None:
            patch = motion
        return b"" if patch is None else _encode(patch)


class Leg(Struct, frozen=True, gc=False):
    """How a client holds one field."""

    track: Track
    window: Keys | None
    """The keys that it has, if it sees a subset."""
    late: Any
    """What it was given whole last time, and so lacks the steps of: True, or some keys.

    Sending steps with the value would tell where a thing was before it came into sight.
    """


class Place(Struct, eq=False):
    shape: Shape
    legs: tuple[Leg, ...]


class Deltas:
    """Serves one match. Every client that has a place must be moved in every round."""

    __slots__ = ("_dict_shapes", "_followed", "_places", "_plain", "_round")

    def __init__(self) -> None:
        self._round = 0
        self._dict_shapes: dict[tuple[Any, ...], Shape] = {}
        self._followed: dict[tuple[Field, int], Track] = {}
        self._places: dict[tuple[Leg, ...], Place] = {}
        self._plain: dict[int, tuple[object, Any]] = {}

    def next_round(self) -> None:
        """Comes before each update. State must not change within a round."""
        self._round += 1
        self._followed = {}
        self._places = {}
        self._plain = {}

    def split(self, view: Any) -> tuple[Shape, tuple[Any, ...]]:
        shape = shape_of(type(view))
        if shape is not None:
            return shape, astuple(view)
        if type(view) is dict:
            keys = tuple(view)
            shapes = self._dict_shapes
            # Ever new keys mean that this is no record, but a collection.
            if keys not in shapes and len(shapes) < 8 and (positions := addresses(keys)):
                shapes[keys] = Shape(tuple(Field(k, positions[k], exact=False) for k in keys))
            if keys in shapes:
                return shapes[keys], tuple(view.values())
        return _WHOLE, (view,)

    def enter(self, view: object) -> Place:
        """The place of a client that is sent this view whole."""
        shape, parts = self.split(view)
        legs = tuple(map(self._board, shape.fields, parts))
        place = Place(shape, legs)
        return self._places.setdefault(legs, place) if legs else place

    def move(self, place: Place, view: object) -> tuple[Place, bytes | None] | None:
        """The new place, and the patch if one is needed. None if the view must be sent whole."""
        shape, parts = self.split(view)
        if shape is not place.shape:
            return None
        legs = place.legs
        pieces = []
        moving = False
        for index, part in enumerate(parts):
            leg = old = legs[index]
            track = leg.track
            subset = type(part) is Subset
            source = part.source if subset else part
            if subset is (leg.window is None) or not self._carries(track, source):
                if shape is _WHOLE:
                    return None
                leg = self._board(track.field, part)
                # A number that is put over another one would be given a step.
                text = b"[null],%b%b" % (track.prefix, _encode((part,)))
            elif subset and track.patch is None and not leg.late and part.chosen == leg.window:
                text = b""
            elif subset:
                entered = part.chosen - leg.window
                text = track.entries().patch(leg, part.chosen, entered)
                if text or leg.late:
                    leg = Leg(track, part.chosen, entered)
            elif leg.late:
                text, leg = track.catch_up(), Leg(track, None, False)
            else:
                text = b"" if track.patch is None else track.text()
            if leg is not old:
                legs = (*legs[:index], leg, *legs[index + 1 :])
            if text:
                pieces.append(track.prefix + text)
            elif track.mirror.moving:
                moving = True
        if legs is not place.legs:
            place = Place(shape, legs)
        place = self._places.setdefault(legs, place) if legs else place
        if not pieces:
            return place, b"[]" if moving else None
        return place, pieces[0] if shape is _WHOLE else b"[%b]" % b",".join(pieces)

    def _carries(self, track: Track, source: object) -> bool:
        """Whether the track holds this value in this round. The first to ask leads it there."""
        if track.round == self._round:
            return track.source is source or bool(track.value == self._value(track.field, source))
        field = track.field
        first = self._followed.setdefault((field, id(source)), track)
        if first is not track and isinstance(source, dict | list | Struct):
            return False
        track.follow(source, source if field.exact else self._value(field, source), self._round)
        return True

    def _board(self, field: Field, part: Any) -> Leg:
        subset = type(part) is Subset
        source = part.source if subset else part
        track = self._followed.get((field, id(source)))
        if track is None:
            value = self._value(field, source)
            twins = (t for t in self._followed.values() if t.field is field and t.value == value)
            track = next(twins, None)
            if track is None:
                track = self._followed[field, id(source)] = Track(field, source, value, self._round)
        return Leg(track, part.chosen, part.chosen) if subset else Leg(track, None, True)

    def _value(self, field: Field, source: Any) -> Any:
        if field.exact:
            return source
        known = self._plain.get(id(source))
        if known is None:
            # Holding the source keeps its id from being used again.
            known = self._plain[id(source)] = source, comparable(source)
        return known[1]
