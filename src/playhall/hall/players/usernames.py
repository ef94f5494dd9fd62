"""Usernames, and when two names count as the same."""

import unicodedata

from playhall.protocol.errors import Refusal
from playhall.protocol.text import clean

_SHORTEST = 3
# Accented letters that Unicode does not decompose, and Cyrillic and Greek twins of Latin ones.
_TWINS = str.maketrans("øłđħıавекмнорстухіјѕαβεικνορτυχ", "oldhiabekmhopctyxijsabeikvoptux")
_INVISIBLE = frozenset("\u115f\u1160")


def name_key(name: str) -> str:
    """A name without case, accents, width, spaces, punctuation or look-alike letters."""
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    return "".join(filter(_counts, letters)).translate(_TWINS)


def _counts(character: str) -> bool:
    if character.isalnum():
        return character not in _INVISIBLE
    # In the scripts of Asia, a mark makes a different syllable.
    return unicodedata.category(character)[0] == "M" and (
        "\u0900" <= character < "\u1800" or character in "\u3099\u309a"
    )


def username(text: str, limit: int) -> str:
    """The username as it will be shown, or a Refusal."""
    name = clean(text, "username", limit)
    for character in name:
        if unicodedata.category(character)[0] not in "LNM" and character not in " _-.":
            raise Refusal(
                "bad_request",
                f"A username has letters, digits, spaces and _ - . only, not {character!r}.",
            )
    if len(name_key(name)) < _SHORTEST:
        raise Refusal("bad_request", f"A username has at least {_SHORTEST} letters or digits.")
    return name
