"""`playhall copy`: moves a hall to another database."""

from argparse import ArgumentParser, Namespace

from playhall.cli.failure import Failure
from playhall.cli.stores import database
from playhall.store import leases, transfer
from playhall.store.database import Database
from playhall.store.errors import InUse


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="FROM", help="Such as sqlite:///playhall.db.")
    parser.add_argument("target", metavar="TO", help="An empty store, such as postgresql://...")


def run(arguments: Namespace) -> None:
    with database(arguments.source) as source, database(arguments.target) as target:
        source.check()
        if source.backend.name == target.backend.name:
            raise Failure("FROM and TO are the same store.")
        if _served(source):
            raise Failure(
                f"A server is using {source.backend.name}, and what it stores from now on would "
                "be left behind: stop it first, or use `playhall backup`."
            )
        copied = transfer.copy(source, target)
        print(
            f"Copied {copied['players']:,} players and {copied['rooms']:,} live rooms "
            f"to {target.backend.name}."
        )


def _served(source: Database) -> bool:
    try:
        return not source.backend.reserve() and any(source.read(leases.roll).values())
    except InUse:
        return True
