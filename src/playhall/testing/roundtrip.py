"""Finds what would be different about a state once it had been stored and read back."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

_ATOMS = frozenset((int, float, str, bool, bytes, type(None)))


def difference(state: object, copy: object) -> str | None:
    """Says what sets `state` apart from `copy`, its round trip, and how to mend it."""
    return _compare(state, copy, "self", {})


def _compare(live: Any, copy: Any, path: str, seen: dict[int, str]) -> str | None:
    kind, becomes = type(live), type(copy)
    if kind is not becomes and (kind, becomes) != (int, float):
        return (
            f"{path} is a {kind.__name__}, but comes back from storage as a {becomes.__name__}. "
            "Store exactly the type that it is annotated with; for several kinds of Struct, "
            "annotate a union of tagged ones."
        )
    if _is_mutable(live) and seen.setdefault(id(live), path) != path:
        return (
            f"{seen[id(live)]} and {path} are the same {kind.__name__}, but come back from storage "
            "as two. Keep it in one place and its index or key in the other, or store a copy."
        )
    for step, part, twin in _parts(live, copy):
        plain = type(part) in _ATOMS and type(part) is type(twin)
        if not plain and (found := _compare(part, twin, path + step, seen)):
            return found
    return None


def _is_mutable(value: Any) -> bool:
    if isinstance(value, Struct):
        return not value.__struct_config__.frozen
    if dataclasses.is_dataclass(value):
        return not value.__dataclass_params__.frozen  # type: ignore[union-attr]
    return isinstance(value, list | dict | set | bytearray)


def _parts(live: Any, copy: Any) -> Iterable[tuple[str, Any, Any]]:
    if isinstance(live, list | tuple):
        return ((f"[{at}]", *pair) for at, pair in enumerate(zip(live, copy, strict=True)))
    if isinstance(live, dict):
        return ((f"[{key!r}]", part, copy.get(key)) for key, part in live.items())
    names: Iterable[str] = getattr(live, "__struct_fields__", ())
    if dataclasses.is_dataclass(live):
        names = (field.name for field in dataclasses.fields(live))
    return ((f".{name}", getattr(live, name), getattr(copy, name)) for name in names)
