"""Reports an exception in a game's code by the author's own line."""

import logging
import sysconfig
import traceback
from pathlib import Path

import msgspec

log = logging.getLogger("playhall.game")

_OURS = tuple(
    str(Path(__file__).parents[1] / package) + "/" for package in ("engine", "game", "hall")
)
_STANDARD = sysconfig.get_path("stdlib")


def describe(error: BaseException) -> str:
    """The exception, and the last line of the author's code that it passed through."""
    what = f"{type(error).__name__}: {error}"
    for step in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(step.filename).as_posix()
        standard = step.filename.startswith(_STANDARD) and "site-packages" not in file
        if not standard and not file.startswith(_OURS):
            return f"{what} ({step.filename}, line {step.lineno}, in {step.name}: {step.line})"
    if isinstance(error, msgspec.ValidationError):
        field = str(error).replace("`$[1].", "`self.")
        return f"The state no longer fits its annotations: {field}"
    return what


def report(game: str, doing: str, error: BaseException) -> None:
    log.error("Bug in %s, during %s: %s", game, doing, describe(error), exc_info=error)
