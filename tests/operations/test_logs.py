"""What the log shows, and what it keeps to itself."""

import io
import json
import logging
import secrets

import pytest

from playhall.engine import bugs
from playhall.server import logs
from tests.support.clients import Client
from tests.support.server import Server

GAME = """
from playhall import Context, Game, Seat, action

class Vault(Game):
    name = "vault"
    seats = 1
    word: str = "xyzzy"[::-1]

    @action
    def peek(self, ctx: Context, seat: Seat) -> None:
        {}[self.word]

    def view(self, seat: Seat | None) -> int:
        return 0
"""


def written(*records, **how):
    handler = logs.handler(**how)
    handler.setStream(output := io.StringIO())
    for each in records:
        handler.handle(each)
    return output.getvalue()


def record(message, error=None, at=0, name="playhall"):
    info = error and (type(error), error, error.__traceback__)
    made = logging.LogRecord(name, logging.ERROR, "hall.py", 1, "%s", (message,), info)
    made.created = at
    return made


def bug(fail, at=0):
    try:
        fail("queen"[::-1])
    except Exception as error:
        return record(f"Bug: {bugs.describe(error)}", error, at, "playhall.game")


@pytest.mark.parametrize("as_json", [False, True])
def test_text_can_neither_forge_a_line_nor_drive_the_terminal(as_json):
    name = "Ann\n2027-01-01 12:00:00 ERROR forged\r\x1b[2J\x9b\u202e\u2028\ud800"
    text = written(record(name, ValueError(name)), as_json=as_json)
    first, *rest = text.removesuffix("\n").split("\n")
    assert "Ann" in first
    assert all(line.startswith("  | ") for line in rest)
    assert text.replace("\n", "").isprintable()
    assert not as_json or json.loads(text)["message"] == name


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ann:hunter2@db/hall",
        "redis://:p@ss/hunter2@cache",
        "postgresql://db/hall?password=hunter2&sslmode=require",
        "Auth(token='hunter2', password='it\\'s hunter2')",
        '{"password": "my hunter2"}',
        "Authorization: Bearer hunter2",
        f"KeyError: 'hunter2A{'x' * (len(secrets.token_urlsafe(24)) - 8)}'",
    ],
)
def test_secrets_are_masked(text):
    shown = written(record(text, RuntimeError(text)))
    assert "hunter2" not in shown
    assert "***" in shown


def by_key(card):
    return {}[card]


def by_quoting(card):
    raise TypeError(f"cannot play {card}")


def by_attribute(card):
    return card.suit


def in_plain_words(card):
    raise ValueError("the deck is empty")


@pytest.mark.parametrize("fail", [by_key, by_quoting, int])
def test_a_games_exception_does_not_quote_its_state(fail):
    assert "neeuq" not in written(bug(fail))
    assert "neeuq" in written(bug(fail), discreet=False)


def test_an_exception_that_quotes_no_value_keeps_its_text():
    assert "Bug: AttributeError: 'str' object has no attribute" in written(bug(by_attribute))
    assert "Bug: ValueError: the deck is empty" in written(bug(in_plain_words))


def test_a_repeated_bug_is_shown_once_a_minute_and_hides_no_other():
    repeats = [bug(by_key, at / 10) for at in range(601)]
    text = written(*repeats[:300], bug(by_attribute, 30), *repeats[300:], as_json=True)
    lines = [json.loads(line) for line in text.splitlines()]
    assert [line.get("skipped") for line in lines] == [None, None, 599]


def test_a_repeated_or_endless_line_is_cut_short():
    assert len(written(*(record(n) for n in range(500))).splitlines()) == logs.LINES_A_WINDOW
    assert len(written(record("://:" * 10**6))) < logs.LONGEST + 100


async def test_a_server_logs_a_repeated_bug_as_one_line_of_json(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    with Server(tmp_path / "game.py", env={"PLAYHALL_LOG_FORMAT": "JSON"}) as server:
        async with Client(server.url, {"name": "Ann"}) as ann:
            await ann.call("create", {"game": "vault"})
            for _ in range(10):
                assert (await ann.act("peek"))["error"] == "game_error"
        assert "yzzyx" not in server.log
        (line,) = (json.loads(line) for line in server.log.splitlines() if line.startswith("{"))
    assert line["level"] == "error"
    assert "Bug in vault" in line["message"]
    assert "in peek" in line["traceback"]
