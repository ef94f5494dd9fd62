"""Refuses a game, as it is defined, whose state would not survive being stored or be shared."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, get_origin

import msgspec.inspect as types
from msgspec import Struct, StructMeta

from playhall.game.players import Character
from playhall.game.spelling import misspelling

ACTION_MARK = "__playhall_action__"
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_MUTABLE = (list, dict, set, bytearray)
_CALLED = ("view", "on_start", "on_join", "on_drop", "on_return", "on_leave", "tick")
_CALLED_ON_CLASS = ("can_start", "capacity", "migrate", "migrate_options", "bot")


class GameError(TypeError):
    """A mistake in how a game is written. The message says how to mend it."""


class GameMeta(StructMeta):
    def __new__(
        mcs, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **config: Any
    ) -> "GameMeta":
        # With `kw_only`, a field that lacks a default gets our advice and not msgspec's.
        cls: Any = super().__new__(mcs, name, bases, namespace, **{"kw_only": True, **config})
        if bases != (Struct,):
            _check_attributes(cls, namespace)
            _check_methods(cls)
            # A field may name a class further down its module. Serving the game checks again.
            with suppress(NameError):
                check_state(cls)
            if hasattr(cls, "name"):
                _check_settings(cls)
                if slip := misspelling(cls, _root(cls), ACTION_MARK):
                    raise GameError(slip)
        return cls  # type: ignore[no-any-return]


def _root(cls: type) -> type:
    return [base for base in cls.__mro__ if isinstance(base, GameMeta)][-1]


def overrides(cls: type, method: str) -> bool:
    """Whether a game has its own `method`."""
    return inspect.getattr_static(cls, method) is not inspect.getattr_static(_root(cls), method)


def _check_attributes(cls: Any, namespace: dict[str, Any]) -> None:
    root = _root(cls)
    reserved = {*vars(root), *inspect.get_annotations(root), "Options", "PlayerData"}
    annotations = inspect.get_annotations(cls)
    for field in cls.__struct_fields__:
        if field in reserved:
            raise GameError(
                f"{cls.__name__}.{field} is a field, but Game uses that name. To set the "
                f"setting, write `{field} = ...` with no annotation; else rename the field."
            )
    for name, value in namespace.items():
        if name.startswith("__") or name in reserved or _is_class_variable(annotations.get(name)):
            continue
        inherited = name in cls.__struct_fields__ and name not in annotations
        mutable = isinstance(value, _MUTABLE) or type(value).__name__ == "Field"
        if inherited or (mutable and name not in annotations):
            raise GameError(
                f"{cls.__name__}.{name} has no annotation, so all matches would share it and none "
                f"would store it. Write `{name}: TYPE = ...`, or mark a constant as ClassVar."
            )
    # Annotations may not resolve yet, but a missing default shows on making one.
    try:
        cls()
    except TypeError as error:
        raise GameError(
            f"{cls.__name__}: {error}. Each field needs a default: "
            "give it an empty one, and fill it in `on_start`."
        ) from None
    except NameError:
        pass  # A default may name a class further down its module.


def _check_methods(cls: Any) -> None:
    root = _root(cls)
    for name in _CALLED + _CALLED_ON_CLASS:
        expected = list(inspect.signature(getattr(root, name)).parameters)
        try:
            inspect.signature(getattr(cls, name)).bind(*expected)
        except TypeError:
            kind = type(inspect.getattr_static(root, name))
            mark = f"@{kind.__name__} " if name in _CALLED_ON_CLASS else ""
            given = ", ".join(["cls"] * (kind is classmethod) + expected)
            raise GameError(f"{cls.__name__}: write `{mark}def {name}({given})`.") from None


def _is_class_variable(annotation: object) -> bool:
    return get_origin(annotation) is ClassVar or "ClassVar" in str(annotation)


def _check_settings(cls: Any) -> None:
    def need(condition: object, fix: str) -> None:
        if not condition:
            raise GameError(f"{cls.__name__}: {fix}")

    need(
        isinstance(cls.name, str) and _NAME.fullmatch(cls.name),
        "`name` takes up to 40 lower-case letters, digits, `-` and `_`, the first a letter.",
    )
    need(
        overrides(cls, "view"),
        "add `def view(self, seat)`, which returns what that seat may see. "
        "Nothing is sent to players without it.",
    )
    seats = (cls.seats, cls.seats) if isinstance(cls.seats, int) else cls.seats
    need(
        isinstance(seats, tuple) and len(seats) == 2 and 1 <= seats[0] <= seats[1],
        "`seats` is a number from 1, or a pair such as (3, 6).",
    )
    need(
        _all(cls.events, lambda event: isinstance(event, StructMeta)),
        "`events` is a tuple of Struct classes. For just one, write `events = (Sold,)`.",
    )
    need(
        _all(cls.characters, lambda character: isinstance(character, Character)),
        '`characters` is a tuple such as `(Character("knight"), Character("archer"))`.',
    )
    need(
        isinstance(getattr(cls, "Options", Struct), StructMeta),
        "write `class Options(Struct):`, with a default for each field.",
    )
    need(0 <= cls.teams <= seats[1], "there are more `teams` than seats.")
    need(
        bool(cls.tick_rate) == overrides(cls, "tick"),
        "a realtime game has both a `tick_rate` and a `tick` method.",
    )
    need(0 <= cls.send_rate <= cls.tick_rate, "`send_rate` cannot be above `tick_rate`.")
    need(not cls.replace_leavers or overrides(cls, "bot"), "`replace_leavers` needs a `bot`.")
    if cls.characters:
        need(not cls.drop_in, "a drop-in game has no time to pick `characters`; use an action.")
        ids = {character.id.casefold() for character in cls.characters}
        need(len(ids) == len(cls.characters), "two `characters` have the same id.")
        need(
            sum(character.capacity for character in cls.characters) >= seats[1],
            "there are too few `characters` for every seat to pick one. Raise a `capacity`.",
        )


def _all(things: object, test: Callable[[object], bool]) -> bool:
    return isinstance(things, tuple | list) and all(map(test, things))


def check_state(cls: type) -> None:
    check_storable(cls, cls.__name__)


def check_storable(annotation: Any, where: str) -> None:
    """Raises GameError unless values of this type come back from storage as they went in."""
    try:
        info = types.type_info(annotation)
    except TypeError as error:
        raise GameError(
            f"{where} cannot be stored: {error}. "
            "In a union of Structs, declare each as `class Name(Struct, tag=True)`."
        ) from None
    _check_type(info, where, set())


def _check_type(info: types.Type, where: str, seen: set[type]) -> None:
    match info:
        case types.AnyType():
            raise GameError(
                f"{where} has no exact type, so it would come back from storage as something "
                "else. Replace Any, or a bare list, dict, set or tuple, as in `list[int]`."
            )
        case types.CustomType(cls=custom):
            raise GameError(
                f"{where} holds a {custom.__name__}, which cannot be stored. "
                "Use a Struct, a dataclass, an Enum or a built-in type."
            )
        case types.Metadata(type=inner):
            _check_type(inner, where, seen)
        case types.CollectionType(item_type=inner):
            _check_type(inner, where, seen)
        case types.TupleType(item_types=parts) | types.UnionType(types=parts):
            for part in parts:
                _check_type(part, where, seen)
        case types.DictType(key_type=key, value_type=value):
            _check_type(key, where, seen)
            _check_type(value, where, seen)
        case (
            types.StructType() | types.DataclassType() | types.TypedDictType()
        ) | types.NamedTupleType() if info.cls not in seen:
            seen.add(info.cls)
            if hasattr(info.cls, "__post_init__"):
                raise GameError(
                    f"{info.cls.__name__}.__post_init__ would run again after every move, when "
                    "the state is read back. Do that work in `on_start`, or where you create it."
                )
            for field in info.fields:
                _check_type(field.type, f"{info.cls.__name__}.{field.name}", seen)
