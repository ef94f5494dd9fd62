"""Hypothesis strategies for what an annotation allows, in the form in which a client sends it."""

import string
from functools import partial
from typing import Any

import msgspec.inspect as types
from hypothesis import strategies as st

from playhall.testing.domains import RECORDS, assemble, bounds, members, parts

REACH = 300
"""How far a number with no bound is taken. A game may well allocate its square."""
DEEPEST = 5

_LETTERS = string.ascii_letters + string.digits + " \n-.<\"'\\éß中🙂"
_SAMPLES: dict[type, Any] = {
    types.BytesType: b"",
    types.ByteArrayType: b"",
    types.DateTimeType: "2030-01-31T12:00:00Z",
    types.DateType: "2030-01-31",
    types.TimeType: "12:00:00",
    types.TimeDeltaType: "PT60S",
    types.DecimalType: "1.5",
    types.UUIDType: "c4524ac0-e81e-4aa8-a595-0aec605a659a",
}


def values(info: types.Type, depth: int = 0) -> st.SearchStrategy[Any]:
    inner = partial(values, depth=depth + 1)
    if closed := members(info):
        return st.sampled_from(closed)
    match info:
        case types.Metadata(type=kind):
            return values(kind, depth)
        case types.UnionType(types=kinds):
            return st.one_of([values(kind, depth) for kind in kinds])
        case types.IntType(multiple_of=unit):
            return st.integers(*bounds(info, REACH)).map(lambda n: n - n % (unit or 1))
        case types.FloatType():
            return st.floats(*map(float, bounds(info, REACH)))
        case types.StrType(pattern=None):
            return st.text(_LETTERS, **_sizes(info, 20))
        case types.StrType(pattern=str(pattern)):
            return st.from_regex(pattern)
        case _ if depth > DEEPEST:
            return st.nothing()
        case types.CollectionType(item_type=item):
            return st.lists(inner(item), **_sizes(info, 6))
        case types.DictType(key_type=key, value_type=value):
            return st.dictionaries(inner(key), inner(value), **_sizes(info, 6))
        case _ if isinstance(info, (*RECORDS, types.TupleType)):
            whole = st.tuples(*map(inner, parts(info))).map(partial(assemble, info))
            defaults = [f.encode_name for f in getattr(info, "fields", ()) if not f.required]
            if not defaults:
                return whole
            return st.builds(_keep, whole, st.just(defaults), st.sets(st.sampled_from(defaults)))
    if type(info) in _SAMPLES:
        return st.just(_SAMPLES[type(info)])
    return st.sampled_from([None, 0, "a", [], {}])


def _sizes(info: Any, usual: int) -> dict[str, Any]:
    least = info.min_length or 0
    most = least + usual if info.max_length is None else min(info.max_length, least + usual)
    return {"min_size": least, "max_size": most}


def _keep(record: Any, optional: list[str], chosen: set[str]) -> Any:
    """Leaves out the fields that have a default, but for the chosen ones."""
    if not isinstance(record, dict):
        return record
    return {name: value for name, value in record.items() if name in chosen or name not in optional}
