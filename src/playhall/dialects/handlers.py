"""The decorators that tie a dialect's methods to events. Annotations say how to decode."""

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import Raw

from playhall.protocol.errors import Refusal

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_ON, _HEARS = "__dialect_on__", "__dialect_hears__"
SHARED = 64
"""Translations that are remembered. A message's receivers get it at nearly the same time."""


def on(*events: str) -> Callable[[F], F]:
    """Calls the method with the arguments of a client's event. It may be async."""
    return _mark(_ON, events)


def hears(*events: str) -> Callable[[F], F]:
    """Calls the method with the payload of one of the hall's events; as JSON if it takes bytes."""
    return _mark(_HEARS, events)


def shared(translate: Callable[[Any], T]) -> Callable[[bytes], T]:
    """Makes a pure function of a payload take its JSON, and run once for all who receive it."""
    decode = msgspec.json.Decoder(_annotations(translate)[0]).decode
    return lru_cache(SHARED)(lambda data: translate(decode(data)))


def _mark(mark: str, events: tuple[str, ...]) -> Callable[[F], F]:
    def decorate(method: F) -> F:
        setattr(method, mark, events)
        return method

    return decorate


def _annotations(function: Callable[..., Any]) -> list[Any]:
    hints = get_type_hints(function, include_extras=True)
    return [hints.get(name, Any) for name in inspect.signature(function).parameters]


class Handler:
    """A method marked with `on`."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self.method = method
        self.waits = inspect.iscoroutinefunction(method)
        self._decoders = [msgspec.json.Decoder(kind).decode for kind in _annotations(method)[1:]]

    def decode(self, event: str, given: Sequence[Raw]) -> list[Any]:
        """As in JavaScript, a missing argument is null and a surplus one is ignored."""
        padded = [*given, *[Raw(b"null")] * len(self._decoders)]
        try:
            return [decode(raw) for decode, raw in zip(self._decoders, padded, strict=False)]
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refusal("bad_request", f"Bad `{event}`: {str(error)[:200]}") from None


Hearer = Callable[[Any, bytes], None]


def handlers_of(dialect: type) -> dict[str, Handler]:
    return {event: Handler(method) for event, method in _marked(dialect, _ON)}


def hearers_of(dialect: type) -> dict[bytes, Hearer]:
    return {event.encode(): _hearer(method) for event, method in _marked(dialect, _HEARS)}


def _marked(dialect: type, mark: str) -> list[tuple[str, Callable[..., Any]]]:
    methods = [method for _, method in inspect.getmembers(dialect, inspect.isfunction)]
    return [(event, method) for method in methods for event in getattr(method, mark, ())]


def _hearer(method: Callable[..., None]) -> Hearer:
    kinds = _annotations(method)[1:]
    if len(kinds) != 1 or inspect.iscoroutinefunction(method):
        raise TypeError(f"{method.__qualname__} must take one payload, and cannot be async.")
    if kinds[0] is bytes:
        return method
    decode = msgspec.json.Decoder(kinds[0]).decode
    return lambda dialect, data: method(dialect, decode(data))
