"""The games that an author's command works on."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from playhall.cli.failure import Failure
from playhall.cli.target import load_games
from playhall.game import Game


def add_target(parser: ArgumentParser) -> None:
    about = "A file, folder or module. Default: game.py. The built-in games are playhall.games."
    parser.add_argument("target", nargs="?", metavar="TARGET", help=about)
    parser.add_argument("--game", metavar="NAME", help="One of the target's games.")


def target_or_here(target: str | None) -> str:
    if not target and not Path("game.py").is_file():
        raise Failure(
            "There is no game.py here. Name your game's file, "
            "or playhall.games for the built-in games."
        )
    return target or "game.py"


def chosen_games(arguments: Namespace) -> list[type[Game]]:
    # A game that is asked for by name cannot be mistaken for another.
    by_name = arguments.game and not arguments.target and not Path("game.py").is_file()
    games = load_games(None if by_name else target_or_here(arguments.target))
    if arguments.game is None:
        return games
    chosen = [game for game in games if game.name == arguments.game.strip().lower()]
    if not chosen:
        known = ", ".join(game.name for game in games)
        raise Failure(f"There is no game {arguments.game!r}. There is: {known}.")
    return chosen
