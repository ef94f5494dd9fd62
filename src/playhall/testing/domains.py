"""What an annotation says of the values that it allows."""

from collections.abc import Sequence
from typing import Any

import msgspec.inspect as types

RECORDS = (types.StructType, types.DataclassType, types.TypedDictType, types.NamedTupleType)


def members(info: types.Type) -> Sequence[Any]:
    """All the values of a type that has only a few, as they are sent."""
    match info:
        case types.NoneType():
            return [None]
        case types.BoolType():
            return [False, True]
        case types.LiteralType(values=values):
            return values
        case types.EnumType(cls=enum):
            return [member.value for member in enum]
    return ()


def bounds(info: types.IntType | types.FloatType, reach: float) -> tuple[Any, Any]:
    """A number's least and greatest value. An open end is taken to be `reach` away."""
    step = 1 if isinstance(info, types.IntType) else 1e-9
    least = info.ge if info.gt is None else info.gt + step
    most = info.le if info.lt is None else info.lt - step
    if least is None:
        least = min(most or 0, 0) - reach
    return least, max(least, 0) + reach if most is None else most


def assemble(info: Any, values: Sequence[Any]) -> Any:
    """A record or a tuple as it is sent, from the values of its parts."""
    tag = {info.tag_field: info.tag} if getattr(info, "tag_field", None) else {}
    positional = isinstance(info, types.TupleType | types.NamedTupleType)
    if positional or getattr(info, "array_like", False):
        return [*tag.values(), *values]
    return tag | {f.encode_name: value for f, value in zip(info.fields, values, strict=True)}


def parts(info: Any) -> Sequence[types.Type]:
    if isinstance(info, types.TupleType):
        return info.item_types
    return [field.type for field in info.fields]
