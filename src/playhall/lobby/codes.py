"""The names of rooms and matches. A room's code is short, for people to read aloud and type."""

import secrets
from collections.abc import Container

ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
"""Without 0, O, 1, I and L, which look alike."""
LENGTH = 6


def new_code(taken: Container[str]) -> str:
    while True:
        number = secrets.randbits(64)
        code = ""
        for _ in range(LENGTH):
            number, digit = divmod(number, len(ALPHABET))
            code += ALPHABET[digit]
        if code not in taken:
            return code


def match_id(room: int, number: int) -> str:
    return f"{room:x}-{number}"
