"""Edits of whole lines and JSON values, since few edits of bytes leave JSON readable."""

import re
from random import Random

VALUES = [
    *b"null true false 0 1 -1 2 8 500 20000 0.5 -0.0 1e15 1e999 NaN 9007199254740992 [] {}".split(),
    *rb'"" "$C" "$T" "$I" "\u0000" "\ud800" "\ud83d\ude00" "\u202e" "\ufdfa" "%s" "-1" "1"'.split(),
    *'"ß" "²" "İ" "<b>" "arena" "brawl" "rps" "tictactoe" "table" "0:0" [[[[]]]]'.encode().split(),
    *b"-9007199254740993 9007199254740992.5 1E+16 [[[[[]]]]] [[],[[[[[]]]]]]".split(),
    b'" "',
    b'"%b"' % (b"9" * 40),
    b'"%b"' % (b"x" * 600),
]

_VALUE = re.compile(rb'(?<=[:,[])(?:"[^"]*"(?!:)|[\w.-]+|\{[^{}]*\})')


def edit(known, text, seed, edit_bytes):
    """One edit after the first line. `known` are lines to put in, with any first byte."""
    rng = Random(seed)
    first, *lines = text.split(b"\n")
    lines = lines or [rng.choice(known)]
    at = rng.randrange(len(lines))
    match rng.randrange(8):
        case 0:
            line = rng.choice(known)
            lines.insert(at + 1, rng.choice([line, rng.choice(known)[:1] + line[1:]]))
        case 1:
            lines.insert(at + 1, lines[rng.choice([at, rng.randrange(len(lines))])])
        case 2:
            lines[at] = rng.choice([b"", lines[at][:1].swapcase() + lines[at][1:]])
        case 3 | 4 if values := list(_VALUE.finditer(lines[at])):
            start, end = rng.choice(values).span()
            lines[at] = lines[at][:start] + rng.choice(VALUES) + lines[at][end:]
        case _:
            lines[at] = edit_bytes(lines[at] or b"a", len(lines[at]) + 64)
    return b"\n".join([first, *filter(None, lines)])


def lines_of(seeds):
    return sorted({line for seed in seeds for line in seed.split(b"\n")[1:] if line})
