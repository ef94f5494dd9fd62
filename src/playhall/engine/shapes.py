"""What a view's types allow: comparing it as it lies, and naming its members briefly."""

from collections.abc import Callable, Collection
from functools import cache, lru_cache
from keyword import iskeyword
from typing import Any, get_origin

import msgspec
import msgspec.inspect as types
from msgspec import Raw, Struct

from playhall.engine.encoding import to_json

Address = int | str
"""Names a member in a patch."""

MOST_FIELDS = 32
"""A dict with more keys is a collection, not a record."""

TRUE, FALSE = Raw(b"true"), Raw(b"false")
"""Stand for booleans in plain values, because in Python `True == 1`."""


class Field(Struct, eq=False):
    name: str
    address: Address
    exact: bool
    """Whether its values are equal just when their JSON is, and a mirror can hold their like."""
    packs: bool = False
    """Whether it may hold a float, and has the numeric address that sending its bytes needs."""


class Shape(Struct, eq=False):
    fields: tuple[Field, ...]
    exact: bool = False


def _find_shape(kind: type) -> Shape | None:
    """The shape of a Struct that is always sent as an object with all of its fields."""
    try:
        info = types.type_info(kind) if issubclass(kind, Struct) else None
    except (NameError, TypeError):
        return None
    if not isinstance(info, types.StructType) or not _is_record(info):
        return None
    tag = () if info.tag_field is None else (info.tag_field,)
    positions = record_addresses((*kind.__struct_encode_fields__, *tag))  # type: ignore[attr-defined]
    fields = tuple(
        Field(
            field.name,
            positions.get(field.encode_name, field.encode_name),
            exact=_is_exact(field.type, set()),
            packs=bool(positions) and _admits_floats(field.type),
        )
        for field in info.fields
    )
    return Shape(fields, _is_exact(info, set()))


def _find_exact_shape(kind: type) -> Shape | None:
    shape = shape_of(kind)
    return shape if shape is not None and shape.exact else None


shape_of: Callable[[type], Shape | None] = cache(_find_shape)
exact_shape: Callable[[type], Shape | None] = cache(_find_exact_shape)


def _is_record(info: types.StructType) -> bool:
    optional = any("UnsetType" in str(field.type) for field in msgspec.structs.fields(info.cls))
    sparse = optional or info.cls.__struct_config__.omit_defaults
    return not (info.array_like or sparse or any(iskeyword(field.name) for field in info.fields))


def _is_exact(info: types.Type, seen: set[type]) -> bool:
    match info:
        case types.Metadata(type=inner) | types.ListType(item_type=inner):
            return _is_exact(inner, seen)
        case types.DictType(key_type=key, value_type=value):
            return _is_exact(key, seen) and _is_exact(value, seen)
        case types.UnionType(types=parts):
            booleans = any(_bare(part) is types.BoolType for part in parts)
            safe = (types.BoolType, types.NoneType, types.StrType)
            return all(_is_exact(p, seen) and (not booleans or _bare(p) in safe) for p in parts)
        case types.LiteralType(values=values):
            return not any(isinstance(value, bool) for value in values)
        case types.EnumType(cls=enum):
            return issubclass(enum, int) or all(type(member.value) is str for member in enum)
        case types.StructType(cls=struct):
            if struct in seen:
                return True
            if get_origin(struct) is not None:
                # An instance of a generic Struct does not say what its parameters are.
                return False
            seen.add(struct)
            compares = struct.__struct_config__.eq and struct.__eq__ is Struct.__eq__
            return (
                compares and _is_record(info) and all(_is_exact(f.type, seen) for f in info.fields)
            )
    scalars = types.IntType, types.FloatType, types.StrType, types.BoolType, types.NoneType
    return isinstance(info, scalars)


def _admits_floats(info: types.Type) -> bool:
    if isinstance(info, types.UnionType):
        return any(map(_admits_floats, info.types))
    return _bare(info) is types.FloatType


def _bare(info: types.Type) -> type:
    return _bare(info.type) if isinstance(info, types.Metadata) else type(info)


@lru_cache(maxsize=1024)
def record_addresses(keys: tuple[object, ...]) -> dict[Any, int]:
    """Each key's place in sorted order, if they are names that every language sorts alike."""
    names = [key for key in keys if type(key) is str and key.isascii() and key.isidentifier()]
    return {name: at for at, name in enumerate(sorted(names))} if len(names) == len(keys) else {}


def addresses(keys: Collection[object]) -> dict[Any, int]:
    return record_addresses(tuple(keys)) if len(keys) <= MOST_FIELDS else {}


def key_name(key: object) -> str:
    """A dict's key as JSON spells it."""
    if type(key) is str or type(key) is int:
        return str(key)
    name: str = next(iter(msgspec.json.decode(to_json({key: None}))))
    return name


def key_address(key: object) -> Address:
    """The address of a key that the client has: one that spells a number needs no quotes."""
    if type(key) is int and abs(key) < 1e9:
        return key
    name = key_name(key)
    return int(name) if len(name) < 10 and name.isdecimal() and str(int(name)) == name else name


def comparable(value: Any) -> Any:
    """A value of no declared type as a mirror can follow it: uncopied, if its own types allow."""
    kind = type(value)
    if kind is int or kind is str or exact_shape(kind):
        return value
    if isinstance(value, dict):
        if all(map(exact_shape, set(map(type, value.values())))):
            return value
        # A dict keeps its own keys, because those are what subsets choose by.
        return dict(zip(value, plain(list(value.values())), strict=True))
    if kind is list and all(map(exact_shape, set(map(type, value)))):
        return value
    return plain(value)


def plain(value: object) -> Any:
    """Any value as the client will hold it, but for its booleans."""
    text = to_json(value)
    data = msgspec.json.decode(text)
    return _mark_booleans([data])[0] if b"true" in text or b"false" in text else data


def _mark_booleans(holder: Any) -> Any:
    for key, item in holder.items() if type(holder) is dict else enumerate(holder):
        kind = type(item)
        if kind is bool:
            holder[key] = TRUE if item else FALSE
        elif kind is dict or kind is list:
            _mark_booleans(item)
    return holder
