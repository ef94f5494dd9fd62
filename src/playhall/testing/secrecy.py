"""Finds a secret that shows: changes it, and sees whether a view changes with it.

Only the values inside a secret are changed. Its lengths, its keys and whether a part of it is None
stay, so a view may tell the size of a hand, or who has voted.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from random import Random
from typing import Any, NamedTuple

import msgspec
import msgspec.inspect as types

from playhall.engine.encoding import to_json
from playhall.game import Game, GameError, Seat
from playhall.testing.domains import RECORDS, bounds, members

_NOBODY = -1


class _Place(NamedTuple):
    """Where a walk of the state has got to."""

    path: str
    seat: Seat | None = None
    """The first index or integer key on the way here."""
    secret: str | None = None
    """The path of the secret that this is part of."""
    owner: Seat | None = None
    """None while it is the next index or key that says whose the secret is."""
    field: str = ""
    group: list[Any] | None = None
    """The set that this is in, whose items must stay distinct."""


class _Leaf(NamedTuple):
    holder: Any
    key: Any
    value: Any
    info: types.Type
    place: _Place


class Spot(NamedTuple):
    secret: str
    owner: Seat | None
    number: int


class Secrecy:
    def __init__(self, game: type[Game]) -> None:
        self._info = types.type_info(game)
        self._decode = msgspec.msgpack.Decoder(game).decode
        self.marked = "'secret':" in repr(self._info)

    def leak(self, game: Game, seats: Iterable[Seat | None]) -> str | None:
        """Says which secret one of these seats can see something of."""
        if not self.marked:
            return None
        box, leaves = self._open(game)
        others = _replacements(leaves, Random(msgspec.msgpack.encode(game)))
        for seat in seats:
            unseen = [pair for pair in others if pair[0].place.owner != seat]
            if not unseen:
                continue
            # Both views come from decoded states, so that a set lists its items alike in each.
            true = self._view(box, (), seat)
            if self._view(box, unseen, seat) in (true, None):
                continue
            secrets = list(dict.fromkeys(leaf.place.secret or "" for leaf, _ in unseen))
            for secret in secrets:
                part = [pair for pair in unseen if pair[0].place.secret == secret]
                if self._view(box, part, seat) not in (true, None):
                    secrets = [secret]
                    break
            return (
                f"view({seat}) depends on {' or '.join(secrets)}, which is kept from that viewer. "
                "Leave it out of the view. To reveal a secret, copy it to an unmarked field."
            )
        return None

    def values(self, game: Game) -> dict[Spot, Any]:
        """Each secret value, by where it is."""
        counts: defaultdict[str | None, Iterator[int]] = defaultdict(count)
        return {
            Spot(place.secret or "", place.owner, next(counts[place.secret])): value
            for _, _, value, _, place in self._open(game)[1]
        }

    def vary(self, game: Game, random: Random) -> Game:
        """A copy with some of its secret values changed. Raises if that is no valid state."""
        box, leaves = self._open(game)
        changes = [pair for pair in _replacements(leaves, random) if random.random() < 0.25]
        return self._changed(box, changes)

    def _open(self, game: Game) -> tuple[list[Any], list[_Leaf]]:
        box = [msgspec.msgpack.decode(msgspec.msgpack.encode(game))]
        return box, list(_leaves(self._info, box, 0, _Place("self")))

    def _view(
        self, box: list[Any], changes: Sequence[tuple[_Leaf, Any]], seat: Seat | None
    ) -> bytes | None:
        """None if the changed state makes no sense to the game."""
        try:
            return to_json(self._changed(box, changes).view(seat))
        except Exception:
            return None

    def _changed(self, box: list[Any], changes: Sequence[tuple[_Leaf, Any]]) -> Game:
        for leaf, value in changes:
            leaf.holder[leaf.key] = value
            group = leaf.place.group
            if group is not None and len(set(map(repr, group))) < len(group):
                leaf.holder[leaf.key] = leaf.value
        try:
            return self._decode(msgspec.msgpack.encode(box[0]))
        finally:
            for leaf, _ in changes:
                leaf.holder[leaf.key] = leaf.value


def _leaves(info: types.Type, holder: Any, key: Any, place: _Place) -> Iterator[_Leaf]:
    value = holder[key]
    if value is None:
        return
    if isinstance(info, types.Metadata):
        mark = None if place.secret else (info.extra or {}).get("secret")
        if mark == "seat" and place.seat is None and not isinstance(value, dict | list):
            raise GameError(f"{place.path} is not by seat, so it is no Secret. Mark it Hidden.")
        if mark:
            owner = place.seat if mark == "seat" else _NOBODY
            place = place._replace(secret=place.path, owner=owner, field="")
        yield from _leaves(info.type, holder, key, place)
    elif isinstance(info, types.UnionType):
        if fitting := [part for part in info.types if _fits(part, value)]:
            yield from _leaves(fitting[0], holder, key, place)
    elif isinstance(info, RECORDS):
        by_position = isinstance(value, list)
        first = len(value) - len(info.fields)
        for at, field in enumerate(info.fields):
            inner = first + at if by_position else field.encode_name
            if by_position or inner in value:
                within = place._replace(path=f"{place.path}.{field.name}", field=field.name)
                yield from _leaves(field.type, value, inner, within)
    elif isinstance(info, types.TupleType | types.CollectionType | types.DictType):
        if isinstance(info, types.SetType | types.FrozenSetType):
            place = place._replace(group=value)
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from _leaves(_item_type(info, inner), value, inner, _enter(place, inner))
    elif place.secret:
        yield _Leaf(holder, key, value, info, place)


def _item_type(info: Any, key: Any) -> Any:
    if isinstance(info, types.TupleType):
        return info.item_types[key]
    return info.value_type if isinstance(info, types.DictType) else info.item_type


def _enter(place: _Place, key: Any) -> _Place:
    if place.secret and place.owner is not None:
        return place
    path = f"{place.path}[{key!r}]"
    if not place.secret:
        first = place.seat is None and isinstance(key, int)
        return place._replace(path=path, seat=key if first else place.seat)
    if not isinstance(key, int):
        raise GameError(f"{place.path} is not by seat, so it is no Secret. Mark it Hidden.")
    return place._replace(path=path, secret=path, owner=key)


def _fits(info: types.Type, value: Any) -> bool:
    """Whether a stored value is of this member of a union."""
    if isinstance(info, types.Metadata):
        return _fits(info.type, value)
    if isinstance(info, types.StructType) and info.tag_field is not None:
        if isinstance(value, dict):
            return value.get(info.tag_field) == info.tag
        return isinstance(value, list) and value[:1] == [info.tag]
    if isinstance(info, types.NamedTupleType) or getattr(info, "array_like", False):
        return isinstance(value, list)
    if isinstance(info, (*RECORDS, types.DictType)):
        return isinstance(value, dict)
    if isinstance(info, types.TupleType | types.CollectionType):
        return isinstance(value, list)
    if closed := members(info):
        return value in closed
    scalars = {types.IntType: int, types.FloatType: float, types.StrType: str}
    return type(value) is scalars.get(type(info))


def _replacements(leaves: list[_Leaf], random: Random) -> list[tuple[_Leaf, Any]]:
    """Another value for each leaf: one that its like has elsewhere, so that the game knows it."""
    alike: dict[object, dict[Any, None]] = {}
    for leaf in leaves:
        alike.setdefault((leaf.place.field, type(leaf.value)), {})[leaf.value] = None
    pools = {kind: list(values) for kind, values in alike.items()}
    changes = []
    for leaf in leaves:
        known = members(leaf.info) or pools[leaf.place.field, type(leaf.value)]
        at = random.randrange(len(known))
        value = known[at - 1] if known[at] == leaf.value else known[at]
        if value == leaf.value or not _within(leaf.info, value):
            invented = [n for n in _invent(leaf) if n != leaf.value and _within(leaf.info, n)]
            value = random.choice(invented or [leaf.value])
        changes.append((leaf, value))
    return changes


def _invent(leaf: _Leaf) -> list[Any]:
    value = leaf.value
    if isinstance(leaf.info, types.IntType | types.FloatType):
        return [value + 1, value - 1, value // 2, value * 2 + 1]
    if isinstance(leaf.info, types.StrType):
        return ["".join("b" if letter == "a" else "a" for letter in value)]
    return [bytes(byte ^ 1 for byte in value)] if isinstance(value, bytes) else []


def _within(info: types.Type, value: Any) -> bool:
    if not isinstance(info, types.IntType | types.FloatType):
        return True
    least, most = bounds(info, float("inf"))
    return bool(least <= value <= most)
