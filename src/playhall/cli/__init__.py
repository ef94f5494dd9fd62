"""The `playhall` command. Each subcommand is a module that is imported only when it is used."""

import argparse
import sys
from importlib import import_module

from playhall.cli.failure import Failure

COMMANDS = {
    "serve": "Run the server, with the built-in games or your own.",
    "play": "Play in this terminal.",
    "new": "Start a game of your own in a new folder.",
    "dev": "Serve a game with a playground, and reload it on save.",
    "check": "Play generated matches of a game, and report its bugs.",
    "schema": "Print the JSON Schema of a game's actions, options, events and views.",
    "export": "Turn a finished match into the start of a test.",
    "players": "List, clear, mute and ban players.",
    "backup": "Copy a store to a SQLite file, while it is in use.",
    "copy": "Copy a store into an empty one, such as SQLite to PostgreSQL.",
    "load": "Play a game with many clients, and report latency.",
}


def _version(argv: list[str]) -> str:
    # Reading the package's metadata would double the time that any other command takes to start.
    return import_module("importlib.metadata").version("playhall") if "--version" in argv else ""


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="playhall", description="The multiplayer game server for Python."
    )
    parser.add_argument("--version", action="version", version=_version(argv))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            module = import_module(f"playhall.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv or ["--help"])
    try:
        return arguments.run(arguments) or 0
    except Failure as failure:
        print(f"playhall: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
