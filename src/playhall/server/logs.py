"""The log, as plain lines or JSON: with no secrets, no forged lines and no floods."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime

import msgspec

from playhall.engine import bugs
from playhall.game import GameError

LONGEST = 8000
"""Characters of a message, and of a traceback."""
WINDOW_SECONDS = 60
LINES_A_WINDOW = 20
"""From one line of code. The same exception is shown once."""
WITHHELD = "(its text may hold hidden state, and is shown with --log-level debug)"

_SECRETS = (
    re.compile(r"(://[^\s/:]{0,200}:)\S{1,500}(?=@)"),
    re.compile(r"(\bbearer )[^\s'\"]+", re.IGNORECASE),
    re.compile(
        r"((?:password|token|secret|\bsid)['\"]?(?:=|(?<=['\"]): ?))"
        r"(?:b?'(?:\\.|[^'\\\n])*'|\"(?:\\.|[^\"\\\n])*\"|[^\s&,)]+)",
        re.IGNORECASE,
    ),
    # A player's token, wherever it stands.
    re.compile(r"(?<![\w-])()(?=[\w-]{0,31}[A-Z])[\w-]{32}(?![\w-])", re.ASCII),
)
_MISFIT = re.compile(r"(Invalid (?:enum )?value) .+?(?= - at `|$)", re.MULTILINE)
# Python's words for these name code and types. Those of a KeyError or ValueError quote values.
_ABOUT_CODE = (
    ArithmeticError,
    AttributeError,
    GameError,
    ImportError,
    IndexError,
    NameError,
    RecursionError,
    TypeError,
    msgspec.ValidationError,
)


def handler(as_json: bool = False, discreet: bool = True) -> logging.Handler:
    """Writes to standard error. If `discreet`, a game's exception does not get to quote values."""
    made = logging.StreamHandler()
    made.setFormatter((_Json if as_json else _Plain)(discreet))
    made.addFilter(_Repeats())
    return made


class _Plain(logging.Formatter):
    def __init__(self, discreet: bool) -> None:
        super().__init__()
        self._discreet = discreet

    def format(self, record: logging.LogRecord) -> str:
        message, trace = self._texts(record)
        if skipped := getattr(record, "skipped", 0):
            message += f" ({skipped} more like this were left out)"
        # Only a record's own first line starts at the margin.
        lines = "\n  | ".join(map(_printable, f"{message}\n{trace}".rstrip().split("\n")))
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname} {lines}"

    def _texts(self, record: logging.LogRecord) -> tuple[str, str]:
        message, error = record.getMessage(), _error(record)
        if error is None:
            return _scrub(message), ""
        if self._discreet and record.name == bugs.log.name:
            message = message.replace(_headline(error), _discreet_headline(error))
            frames = "".join(traceback.format_tb(error.__traceback__))
            trace = f"Traceback (most recent call last):\n{frames}{_discreet_headline(error)}"
            message, trace = (_MISFIT.sub(r"\1", text) for text in (message, trace))
        else:
            trace = "".join(traceback.format_exception(error))
        return _scrub(message), _scrub(trace)


class _Json(_Plain):
    def format(self, record: logging.LogRecord) -> str:
        message, trace = self._texts(record)
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": message,
            "traceback": trace,
            "skipped": getattr(record, "skipped", 0),
        }
        # Unlike msgspec, this escapes all that is not printable ASCII.
        return json.dumps({name: value for name, value in fields.items() if value})


class _Window(msgspec.Struct):
    ends: float
    lines: int = 0


class _Repeats(logging.Filter):
    """Counts what it leaves out, for the next such line that passes."""

    def __init__(self) -> None:
        super().__init__()
        self._windows: dict[object, _Window] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        error = _error(record)
        if error is None and record.levelno < logging.WARNING:
            return True
        # Places in the code, and nothing that a player can vary, so the keys are few.
        key = record.pathname, record.lineno, type(error), error and _origin(error)
        most = LINES_A_WINDOW if error is None else 1
        window = self._windows.get(key)
        if window is None or record.created >= window.ends:
            record.skipped = max(0, window.lines - most) if window else 0
            window = self._windows[key] = _Window(record.created + WINDOW_SECONDS)
        window.lines += 1
        return window.lines <= most


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _error(record: logging.LogRecord) -> BaseException | None:
    return record.exc_info[1] if record.exc_info else None


def _origin(error: BaseException) -> object:
    steps = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    return bugs.locate(error), *steps[-1:]


def _headline(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _discreet_headline(error: BaseException) -> str:
    lines = [step.line or "" for step in traceback.extract_tb(error.__traceback__)]
    literal = any(f"{quote}{error}{quote}" in line for line in lines[-1:] for quote in "'\"")
    raised = any(line.startswith("raise ") for line in lines[-1:]) and bugs.locate(error)
    standard = isinstance(error, _ABOUT_CODE) and (isinstance(error, GameError) or not raised)
    if literal or standard or not str(error):
        return _headline(error)
    return f"{type(error).__name__} {WITHHELD}"


def _scrub(text: str) -> str:
    if len(text) > 2 * LONGEST:
        text = f"{text[:LONGEST]} [...] {text[-LONGEST:]}"
    for secret in _SECRETS:
        text = secret.sub(r"\1***", text)
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} [...] {text[-LONGEST // 2 :]}"
