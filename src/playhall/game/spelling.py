"""Finds a misspelt setting or hook, which would be ignored without a word."""

import inspect
from collections.abc import Iterator
from difflib import get_close_matches
from types import CodeType


def misspelling(game: type, root: type, action_mark: str) -> str | None:
    """What to tell the author of a name that is nearly one of `root`'s, and that nothing uses."""
    bases = [base for base in game.__mro__ if base not in root.__mro__]
    own = {name: value for base in reversed(bases) for name, value in vars(base).items()}
    annotated = {name for base in bases for name in inspect.get_annotations(base)}
    functions = filter(inspect.isfunction, map(inspect.unwrap, filter(callable, own.values())))
    used = {name for function in functions for name in _names(function.__code__)}
    settings = [name for name in inspect.get_annotations(root) if name not in own]
    hooks = [name for name in vars(root) if name.startswith("on_") and name not in own]
    for name in sorted(own.keys() - annotated - used - vars(root).keys()):
        value = own[name]
        if name.startswith("on_") and callable(value) and not hasattr(value, action_mark):
            meant = get_close_matches(name, hooks, 1, 0.65)
        elif isinstance(value, int | float | str | tuple) and not name.startswith("_"):
            meant = get_close_matches(name, settings, 1, 0.8)
        else:
            continue
        if meant:
            return (
                f"{game.__name__}.{name} is not used. Did you mean `{meant[0]}`? "
                "If not, give it a name that is less like that one."
            )
    return None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
