"""The terminal trusts no server to have cleaned the text that it sends."""

from playhall.terminal.lettering import plain


def test_escape_codes_are_shown_and_not_obeyed():
    assert plain("\x1b]0;title\x07\x9b2J").plain == "\ufffd]0;title\ufffd\ufffd2J"
