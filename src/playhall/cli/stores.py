"""The store that an operator's command works on."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playhall.cli.failure import Failure
from playhall.cli.options import Options
from playhall.store import StoreError
from playhall.store.database import Database

_DEFAULT = "sqlite:///playhall.db"
_PATIENCE = 120
"""Seconds that one statement may take."""


def add_store(parser: ArgumentParser) -> None:
    Options(parser).add("--store", "URL", f"Default: PLAYHALL_STORE, or else {_DEFAULT}.")
    parser.epilog = None


def store_url(arguments: Namespace) -> str:
    arguments.options.complete(arguments)
    return arguments.store or _DEFAULT


@contextmanager
def database(url: str) -> Iterator[Database]:
    """Takes no lease, so a server may be using the store."""
    try:
        with closing(Database(url, _PATIENCE)) as opened:
            yield opened
    except StoreError as error:
        raise Failure(error) from None
