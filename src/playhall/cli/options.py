"""Options that may also come from the environment: `--ping-interval` is PLAYHALL_PING_INTERVAL."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable
from typing import Any, get_args, get_type_hints

import msgspec

from playhall.cli.failure import Failure
from playhall.hall.settings import Settings


class Options:
    """An option that is given nowhere has its default, once `complete` has run."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._parser = parser
        self._readers: dict[str, tuple[Callable[[str], Any], bool, object]] = {}
        parser.set_defaults(options=self)
        parser.epilog = (
            "Each option can also be set in the environment: --ping-interval is "
            "PLAYHALL_PING_INTERVAL. There, commas separate the values of a repeated option."
        )

    def add(
        self,
        flag: str,
        metavar: str,
        about: str,
        read: Callable[[str], Any] = str,
        *,
        default: object = None,
        many: bool = False,
        group: _ActionsContainer | None = None,
    ) -> None:
        if default is not None:
            about += f" Default: {default}."
        action = (group or self._parser).add_argument(
            flag, metavar=metavar, help=about, type=read, action="append" if many else "store"
        )
        self._readers[action.dest] = read, many, default

    def add_settings(self) -> None:
        group = self._parser.add_argument_group("limits and policies")
        defaults = Settings()
        for name, hint in get_type_hints(Settings, include_extras=True).items():
            kind, meta = get_args(hint)
            about = f"{meta.description} Default: {getattr(defaults, name)}."
            self.add(f"--{name.replace('_', '-')}", "N", about, number(kind, meta.ge), group=group)

    def complete(self, arguments: Namespace) -> None:
        """Fills in from the environment what the command line left out."""
        for name, (read, many, default) in self._readers.items():
            if getattr(arguments, name) is not None:
                continue
            variable, value = f"PLAYHALL_{name.upper()}", default
            if text := os.environ.get(variable, "").strip():
                try:
                    parts = [part.strip() for part in text.split(",") if part.strip()]
                    value = list(map(read, parts)) if many else read(text)
                except ArgumentTypeError as error:
                    raise Failure(f"{variable}: {error}.") from None
            setattr(arguments, name, value)


def settings_from(arguments: Namespace, base: Settings) -> Settings:
    given = {name: getattr(arguments, name) for name in Settings.__struct_fields__}
    return msgspec.structs.replace(base, **{k: v for k, v in given.items() if v is not None})


def one_of(*words: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.strip().lower() not in words:
            raise ArgumentTypeError(f"expected one of {', '.join(words)}, not {text!r}")
        return text.strip().lower()

    return read


def number(kind: type, least: float = 0, most: float = math.inf) -> Callable[[str], Any]:
    what = "a whole number" if kind is int else "a number"
    span = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"

    def read(text: str) -> Any:
        try:
            value = kind(text)
            if least <= value <= most and math.isfinite(value):
                return value
        except (ValueError, OverflowError):
            pass
        raise ArgumentTypeError(f"expected {what} {span}, not {text!r}")

    return read
