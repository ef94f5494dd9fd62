"""Finds a misspelt setting or hook, which would be ignored without a word."""

import inspect
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from types import CodeType

_GUESSES = {
    "on_started": "on_start",
    "on_joined": "on_join",
    "on_left": "on_leave",
    "on_dropped": "on_drop",
    "on_disconnect": "on_drop",
    "on_returned": "on_return",
    "on_reconnect": "on_return",
    "on_tick": "tick",
}
"""What a hook might well have been called. Likeness alone would also catch `on_move`."""


def misspelling(game: type, root: type, action_mark: str) -> str | None:
    """What to tell the author of a name that is nearly one of `root`'s, and that nothing uses."""
    bases = [base for base in game.__mro__ if base not in root.__mro__]
    own = {name: value for base in reversed(bases) for name, value in vars(base).items()}
    annotated = {name for base in bases for name in inspect.get_annotations(base)}
    used = {name for value in own.values() for name in _names(value)}
    if "getattr" in used:
        return None
    hooks = [name for name in vars(root) if name.startswith("on_")]
    for name in sorted(own.keys() - annotated - used - vars(root).keys()):
        value = own[name]
        if name.startswith("on_") and callable(value) and not hasattr(value, action_mark):
            meant = _GUESSES.get(name) or _slip_for(name, hooks)
        elif isinstance(value, int | float | str | tuple) and not name.startswith("_"):
            meant = _slip_for(name, inspect.get_annotations(root))
        else:
            continue
        if meant and meant not in own:
            return (
                f"{game.__name__}.{name} is not used. Did you mean `{meant}`? "
                "If not, give it a name that is less like that one."
            )
    return None


def _slip_for(name: str, known: Iterable[str]) -> str | None:
    as_long = [other for other in known if abs(len(other) - len(name)) <= 1]
    return next(iter(get_close_matches(name, as_long, 1, 0.85)), None)


def _names(member: object) -> Iterator[str]:
    """The attributes and globals that a method or a property reads."""
    if isinstance(member, CodeType):
        yield from member.co_names
        for constant in member.co_consts:
            yield from _names(constant)
    elif isinstance(member, property):
        yield from _names(member.fget)
    elif hasattr(member, "__wrapped__"):
        yield from _names(member.__wrapped__)
    elif inspect.isfunction(member):
        yield from _names(member.__code__)
