"""Reports an exception in a game's code by the author's own line."""

import logging
import re
import sysconfig
import traceback
from contextvars import ContextVar
from pathlib import Path

import msgspec

log = logging.getLogger("playhall.game")

caught: ContextVar[list[BaseException] | None] = ContextVar("caught", default=None)
"""While this is a list, bugs go to it and not to the log, so that a test can raise them."""

_UNDECLARED = re.compile(r"'(?!NoneType)[A-Z]\w*' object (has no attribute|attribute .* read-only)")
_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = (Path(sysconfig.get_path("stdlib")), Path(msgspec.__file__).parent, _PACKAGE)


def describe(error: BaseException) -> str:
    """The exception, and the last line of the author's code that it passed through."""
    what = f"{type(error).__name__}: {error}"
    if isinstance(error, AttributeError) and _UNDECLARED.search(what):
        what += ". To keep it, declare it in its class with a type, as in `score: int = 0`"
    if where := locate(error):
        return f"{what} ({where})"
    if isinstance(error, msgspec.ValidationError) and "`$[1]." in what:
        field = str(error).replace("`$[1].", "`self.")
        return f"The state no longer fits its annotations: {field}"
    return what


def locate(error: BaseException) -> str | None:
    for step in reversed(traceback.extract_tb(error.__traceback__)):
        if _is_authored(Path(step.filename)):
            return f"{step.filename}, line {step.lineno}, in {step.name}: {step.line}"
    return None


def _is_authored(file: Path) -> bool:
    if file.is_relative_to(_PACKAGE / "games"):
        return True
    standard, *ours = map(file.is_relative_to, _LIBRARIES)
    frozen = file.name.startswith("<frozen")
    return not (frozen or any(ours) or (standard and "site-packages" not in file.parts))


def report(game: str, doing: str, error: BaseException) -> None:
    if (errors := caught.get()) is not None:
        errors.append(error)
    else:
        log.error("Bug in %s, during %s: %s", game, doing, describe(error), exc_info=error)
