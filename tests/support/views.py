"""Seeded random view types, values of them, and the changes that a game might make to those."""

import dataclasses
import datetime
import enum
import itertools
from typing import Any, NamedTuple, TypedDict

import msgspec
from msgspec import UNSET, UnsetType

NAMES = ["x", "y", "hp", "Zed", "a_b", "name", "é", "constructor", "toString", "items"]
KEYS = ["x", "y", "0", "1", "01", "-1", "", "__proto__", "é", "😀", "\uffff", 'q"', "true", "٣"]
_serial = itertools.count()


class Suit(enum.Enum):
    HEARTS = "hearts"
    SPADES = "spades"


class Rank(enum.IntEnum):
    LOW = 1
    MID = 2
    HIGH = 3


class Size(enum.Enum):
    SMALL = 1
    BIG = 2


class Kind(NamedTuple):
    annotation: Any
    make: Any
    change: Any
    """Takes a value and returns the next, which may be the same object, changed in place."""


def _choice(rng, annotation, values):
    return Kind(annotation, lambda: rng.choice(values), lambda old: rng.choice([old, *values]))


def _number(rng, annotation, starts, paces):
    pace = [rng.choice(paces)]

    def change(old):
        if rng.random() < 0.02:
            return rng.choice(starts)
        if rng.random() < 0.03:
            pace[0] = rng.choice(paces)
        new = old + pace[0]
        return new if annotation is float or abs(new) <= 2**53 else old

    return Kind(annotation, lambda: rng.choice(starts), change)


def scalar(rng):
    return rng.choice(
        [
            _number(rng, int, [0, 1, -5, 120, 10**9, 2**53, -(2**53)], [0, 1, 3, -7, 10**9]),
            _number(rng, int, [0, 100], [3, -3]),
            _number(rng, float, [0.0, 0.1, 1, 63.9, 1e308, -1e308, 5e-324], [0, 0.1, -1 / 3, 2.0]),
            _choice(rng, str, ["", "true", "null", "[1]", "é\n", "12"]),
            _choice(rng, bool, [True, False]),
            _choice(rng, int | bool, [0, 1, 2, True, False]),
            _choice(rng, Any, [0, 1, 1.0, True, False, None, "1", [], [[]], {}, [1], {"1": True}]),
            _choice(rng, Suit, list(Suit)),
            _choice(rng, Rank, list(Rank)),
            _choice(rng, Size, list(Size)),
            _choice(rng, bytes, [b"", b"\xff"]),
            _choice(rng, frozenset[int], [frozenset(), frozenset({1, 2}), frozenset({2, 3})]),
            _choice(rng, datetime.date, [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)]),
        ]
        if rng.random() < 0.4
        else [
            _number(rng, int, [0, 1, 50], [0, 1, 3, -3]),
            _number(rng, float, [0.5, 7.3], [0, 0.1, -1.7]),
            _choice(rng, str, ["a", "b", "c"]),
        ]
    )


def _list(rng, item):
    def change(old):
        old[:] = map(item.change, old)
        for _ in range(rng.choice([0, 0, 0, 1, 3])):
            if old and rng.random() < 0.5:
                old.pop(rng.choice([0, -1, len(old) // 2]))
            else:
                old.insert(rng.choice([0, len(old), len(old)]), item.make())
        return old

    return Kind(
        list[item.annotation], lambda: [item.make() for _ in range(rng.randint(0, 4))], change
    )


def _tuple(rng, item):
    items = _list(rng, item)
    return Kind(
        tuple[item.annotation, ...],
        lambda: tuple(items.make()),
        lambda old: tuple(items.change(list(old))),
    )


def _dict(rng, item):
    key, keys = rng.choice(
        [(int, [-1, 0, 1, 2, 10, 2**40]), (str, KEYS), (str, NAMES[:5]), (Suit, list(Suit))]
    )

    def change(old):
        for name in old:
            old[name] = item.change(old[name])
        for _ in range(rng.choice([0, 0, 0, 1, 3])):
            if old.pop(name := rng.choice(keys), UNSET) is UNSET or rng.random() < 0.2:
                old[name] = item.make()
        return old

    return Kind(
        dict[key, item.annotation], lambda: {k: item.make() for k in rng.sample(keys, 2)}, change
    )


def record(rng, fields, style=None):
    """`fields` are kinds by name. `style` is a Struct's configuration, if it must be a Struct."""
    title = f"Record{next(_serial)}"
    hints = [(name, kind.annotation) for name, kind in fields.items()]
    form = (
        "struct" if style is not None else rng.choice(["struct"] * 6 + ["data", "typed", "named"])
    )
    if form == "struct":
        styles = [{"frozen": True}, {"array_like": True}, {"tag": True}, {"eq": False}]
        styles += [{"rename": "upper"}, {"rename": {"x": "0"}}, *[{}] * 8]
        cls = msgspec.defstruct(title, hints, **(rng.choice(styles) if style is None else style))
    elif form == "data":
        cls = dataclasses.make_dataclass(title, hints)
    else:
        cls = TypedDict(title, dict(hints)) if form == "typed" else NamedTuple(title, hints)
    read = dict.get if form == "typed" else getattr

    def change(old):
        new = {name: kind.change(read(old, name)) for name, kind in fields.items()}
        if form != "struct" or rng.random() < 0.3:
            return cls(**new)
        for name, value in new.items():
            msgspec.structs.force_setattr(old, name, value)
        return old

    return Kind(cls, lambda: cls(**{name: kind.make() for name, kind in fields.items()}), change)


def _sparse(rng):
    """A Struct whose JSON gains and loses keys."""
    fields = [("a", int, 0), ("b", int, 0)]
    if rng.random() < 0.5:
        cls, values = msgspec.defstruct("Sparse", fields, omit_defaults=True), [0, 1, 2]
    else:
        cls, values = msgspec.defstruct("Unset", [("a", int | UnsetType), ("b", int)]), [UNSET, 1]
    return _choice(rng, cls, [cls(a, b) for a in values for b in range(3)])


def _either(rng, kinds, annotation):
    def change(old):
        if rng.random() < 0.15:
            return rng.choice(kinds).make()
        own = next((k for k in kinds if k.annotation is type(old)), kinds[0])
        return None if old is None else own.change(old)

    return Kind(annotation, lambda: rng.choice(kinds).make(), change)


def any_kind(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return scalar(rng)

    def fields():
        return {n: any_kind(rng, depth - 1) for n in rng.sample(NAMES, rng.randint(1, 3))}

    match rng.choice(
        [
            "list",
            "list",
            "dict",
            "dict",
            "record",
            "record",
            "record",
            "tuple",
            "maybe",
            "union",
            "sparse",
        ]
    ):
        case "list":
            return _list(rng, any_kind(rng, depth - 1))
        case "tuple":
            return _tuple(rng, any_kind(rng, depth - 1))
        case "dict":
            return _dict(rng, any_kind(rng, depth - 1))
        case "maybe":
            inner = any_kind(rng, depth - 1)
            return _either(rng, [inner, _choice(rng, None, [None])], inner.annotation | None)
        case "union":
            one, other = record(rng, fields(), {"tag": True}), record(rng, fields(), {"tag": True})
            return _either(rng, [one, other], one.annotation | other.annotation)
        case "sparse":
            return _sparse(rng)
    return record(rng, fields())
