"""`playhall play`: the terminal app."""

import argparse
import sys

from playhall.cli.failure import Failure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "address",
        nargs="?",
        default="http://127.0.0.1:8000",
        metavar="URL",
        help="a server, or a room's link (default: %(default)s)",
    )
    parser.add_argument("--name", help="play under this name, without being asked")


def run(arguments: argparse.Namespace) -> int:
    from playhall.terminal.address import Address
    from playhall.terminal.app import PlayhallApp
    from playhall.terminal.memory import Memory

    try:
        address = Address.parse(arguments.address)
    except ValueError as error:
        raise Failure(str(error)) from None
    if not sys.stdout.isatty():
        raise Failure("`playhall play` needs a terminal.")
    with Memory.claim() as memory:
        app = PlayhallApp(address, memory, arguments.name)
        app.run()
    return app.return_code or 0
