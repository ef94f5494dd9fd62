"""Names and lines as people type them."""

import pytest

from playhall.protocol.errors import Refusal
from playhall.protocol.text import clean, fold


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("  Ann \t Lee\r\n", "Ann Lee"),
        ("Zoe\u0308", "Zo\u00eb"),
        ("<b>&", "<b>&"),
        ("\x1b[2Jhi\x9b", "\ufffd[2Jhi\ufffd"),
        ("a\u202eb", "a\ufffdb"),
        ("\U0001f469\u200d\U0001f680", "\U0001f469\u200d\U0001f680"),
        ("e\u0301" * 10, "\u00e9" * 10),
    ],
)
def test_text_is_one_safe_line(typed, kept):
    assert clean(typed, "name", 10) == kept


@pytest.mark.parametrize("typed", ["", "  \n", "\u200b", "\u3164"])
def test_text_that_shows_nothing_is_refused(typed):
    with pytest.raises(Refusal, match="cannot be empty"):
        clean(typed, "name", 10)


@pytest.mark.parametrize("length", [11, 60_000])
def test_long_text_is_refused_by_its_limit(length):
    with pytest.raises(Refusal, match="at most 10 characters"):
        clean("x" * length, "name", 10)


def test_codes_fold_case_width_and_spaces():
    assert fold(" ab\uff43 23\n") == "ABC23"
