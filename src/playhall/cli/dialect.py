"""The NAME of `--dialect NAME=PORT`: a built-in dialect, or a class in a file or a module."""

from playhall.cli.failure import Failure
from playhall.cli.target import load_module
from playhall.dialects import DIALECTS, Dialect
from playhall.engine.bugs import describe


def load_dialect(text: str) -> tuple[str, type[Dialect]]:
    """A short name for the dialect, and its class."""
    text = text.strip()
    if text.lower() in DIALECTS:
        return text.lower(), DIALECTS[text.lower()]
    source, _, wanted = text.rpartition(":")
    if not (source and wanted.isidentifier()):
        source, wanted = text, ""
    if not wanted and not source.endswith(".py"):
        raise Failure(
            f"There is no dialect {text.lower()!r}. There are: {', '.join(DIALECTS)}. "
            "Name your own as FILE.py or MODULE:CLASS."
        )
    try:
        module = load_module(source)
    except Failure:
        raise
    except Exception as error:
        raise Failure(f"Cannot load {source}: {describe(error)}") from error
    found = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, Dialect)
        and (name == wanted if wanted else value.__module__ == module.__name__)
    }
    if not found:
        named = f" called {wanted}" if wanted else ""
        raise Failure(f"There is no subclass of playhall.dialects.Dialect{named} in {source}.")
    if len(found) > 1:
        raise Failure(f"Say which dialect, as {source}:CLASS. There are: {', '.join(found)}.")
    name, dialect = found.popitem()
    return name.lower(), dialect
