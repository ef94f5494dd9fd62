"""Whole numbers as clients with one number type write them: Godot sends 2 as `2.0`."""

from collections.abc import Callable
from typing import TypeVar

import msgspec
from msgspec import Raw

T = TypeVar("T")

MOST_BYTES = 4096
"""Respelling costs a call for each float, so longer JSON is taken as it is."""


def _respell(text: str) -> int | Raw:
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= 2**53 else Raw(text)


_read = msgspec.json.Decoder(float_hook=_respell).decode


def decode_leniently(decode: Callable[[bytes | Raw], T], data: bytes | Raw) -> T:
    """As `decode(data)`, but an `int` may be written as a float that is whole."""
    try:
        return decode(data)
    except msgspec.ValidationError:
        if len(data) > MOST_BYTES:
            raise
        return decode(msgspec.json.encode(_read(data)))
