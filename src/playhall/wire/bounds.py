"""Bounds on inbound JSON: its depth and its numbers.

They are checked on the bytes, in passes that run in C, so that hostile input costs little.
"""

import re
from decimal import Decimal

from playhall.protocol.errors import Refusal

LARGEST = 2**53

_SHAPE = bytes.maketrans(b"123456789E{}", b"000000000e[]")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")
_ONLY_NUMBERS = bytes(byte if byte in b"0123456789.eE+-" else 32 for byte in range(256))
# A number without an exponent and without 16 digits in a row is under 2^53.
_large = re.compile(b"0(?:e|000000000000000)").search


def surely_within(text: bytes, depth: int) -> bool:
    """A quick test that nearly all real messages pass. Failing it proves nothing."""
    shape = text.translate(_SHAPE)
    return shape.count(91) <= depth and _large(shape) is None


def check(text: bytes, depth: int, envelope: int = 0) -> None:
    """Raises a Refusal past a bound. The outer `envelope` levels do not count towards `depth`."""
    if surely_within(text, depth + envelope) and b"NaN" not in text and b"Infinity" not in text:
        return
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    outside_strings = b" ".join(unescaped.split(b'"')[::2])
    if _deeper(outside_strings, depth + envelope):
        raise Refusal("bad_request", f"A message is nested at most {depth} deep.")
    if _beyond(outside_strings):
        raise Refusal("bad_request", "Numbers must be finite and within 2^53.")


def _deeper(text: bytes, depth: int) -> bool:
    brackets = text.translate(_SHAPE, _NOT_BRACKETS)
    for _ in range(depth):
        peeled = brackets.replace(b"[]", b"")
        if peeled == brackets:
            return len(brackets) > depth
        brackets = peeled
    return bool(brackets)


def _beyond(text: bytes) -> bool:
    if b"NaN" in text or b"Infinity" in text:
        return True
    # The lone "e" is what remains of true and false.
    numbers = set(text.translate(_ONLY_NUMBERS).split()) - {b"e"}
    try:
        top = max(map(abs, map(float, numbers)), default=0)
    except ValueError:
        return False  # Not JSON, which its decoder will say.
    if top != LARGEST:
        return top > LARGEST
    # A float cannot tell 2^53 from the next integer.
    return any(abs(Decimal(n.decode())) > LARGEST for n in numbers if abs(float(n)) == top)
