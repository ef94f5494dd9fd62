"""Names, chat lines and codes, as people type them."""

import re
import unicodedata

from playhall.protocol.errors import Refusal

# Controls drive terminals and logs, direction overrides reorder the text around them, and a lone
# surrogate cannot be stored.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLANK = frozenset("\u115f\u1160\u2800\u3164\uffa0")


def defuse(text: str) -> str:
    """The same text, with a visible mark for each character that would act and not show."""
    return _UNSAFE.sub("\ufffd", text)


def clean(text: str, what: str, limit: int) -> str:
    """One line of composed, visible text, of at most `limit` characters."""
    if len(text) <= limit * 4:
        text = defuse(unicodedata.normalize("NFC", " ".join(text.split())))
    if len(text) > limit:
        raise Refusal("bad_request", f"A {what} has at most {limit} characters.")
    if not any(unicodedata.category(c)[0] in "LNPS" and c not in _BLANK for c in text):
        raise Refusal("bad_request", f"A {what} cannot be empty.")
    return text


def fold(text: str) -> str:
    """The form in which a typed code or id is compared: no spaces, one width, upper case."""
    return "".join(unicodedata.normalize("NFKC", text[:200]).split()).upper()
