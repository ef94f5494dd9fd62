"""Patches for many viewers, each distinct piece of which is worked out once.

A view is split into its fields. A `Track` follows one field's value for all who see that value,
or a `Subset` of it. A `Place` says which tracks a client is on; those in one place who see one
view get one patch.
"""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from playhall.engine.mirror import Mirror, Patch
from playhall.engine.shapes import (
    Field,
    Shape,
    addresses,
    key_address,
    key_name,
    plain,
    shape_of,
)
from playhall.game.grid import Subset

_encode = msgspec.json.Encoder().encode
_WHOLE = Shape((Field("", "", exact=False),))
"""The shape of a view that cannot be split."""


class Track:
    __slots__ = (
        "_edits",
        "_texts",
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
        self._edits: dict[Any, bytes] | None = None
        self._texts: dict[tuple[bool, Any], bytes] = {}

    def follow(self, source: object, value: object, round: int) -> None:
        self.round, self.source, self.value = round, source, value
        self.patch = self.mirror.follow(value)
        if self._edits is not None:
            self._edits, self._texts = None, {}

    def catch_up(self) -> bytes:
        """The patch for a client that has the last value, but none of its steps."""
        patch, motion = self.patch, self.mirror.motion()
        if isinstance(patch, list) and isinstance(motion, list):
            patch = patch + motion
        elif patch is None:
            patch = motion
        return b"" if patch is None else _encode(patch)

    def through(self, leg: "Leg", subset: Subset[Any, Any], entered: frozenset[Any]) -> bytes:
        """The patch for one who sees a subset, joined from pieces that all such viewers share."""
        edits = self._edits
        if edits is None:
            changed = () if self.patch is None else self.mirror.edits.items()
            edits = self._edits = {k: _encode((key_address(k), p))[1:-1] for k, p in changed}
        assert leg.window is not None
        kept = subset.chosen - entered if entered else subset.chosen
        pieces = list(filter(None, map(edits.get, kept))) if edits else []
        if leg.late:
            pieces += [text for key in leg.late & kept if (text := self._steps(key))]
        if entered:
            pieces += [self._put(key, subset[key]) for key in entered]
        if len(kept) < len(leg.window):
            pieces += [b"%b,[]" % _encode(key_name(key)) for key in leg.window - kept]
        return b"[%b]" % b",".join(pieces) if pieces else b""

    def _steps(self, key: object) -> bytes:
        text = self._texts.get((False, key))
        if text is None:
            motion = self.mirror.motion_of(key)
            text = b"" if motion is None else _encode((key_address(key), motion))[1:-1]
            self._texts[False, key] = text
        return text

    def _put(self, key: object, thing: object) -> bytes:
        text = self._texts.get((True, key))
        if text is None:
            text = self._texts[True, key] = _encode((key_name(key), (thing,)))[1:-1]
        return text


class Leg(Struct, frozen=True, gc=False):
    """How a client holds one field."""

    track: Track
    window: frozenset[Any] | None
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
                text = track.through(leg, part, entered)
                if text or leg.late:
                    leg = Leg(track, part.chosen, entered)
            elif leg.late:
                text, leg = track.catch_up(), Leg(track, None, False)
            else:
                text = b"" if track.patch is None else _encode(track.patch)
            if leg is not old:
                legs = (*legs[:index], leg, *legs[index + 1 :])
            if text:
                pieces.append(track.prefix + text)
            elif track.mirror.movers:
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
            # A dict keeps its own keys, because those are what subsets choose by.
            if isinstance(source, dict):
                value = dict(zip(source, plain(list(source.values())), strict=True))
            else:
                value = plain(source)
            # Holding the source keeps its id from being used again.
            known = self._plain[id(source)] = source, value
        return known[1]
