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


def target_or_here(target: str | None) -> str | None:
    """None is the built-in games: for a command that names its game, and so cannot mistake it."""
    return target or ("game.py" if Path("game.py").is_file() else None)


def own_target(target: str | None) -> str:
    if (found := target_or_here(target)) is None:
        raise Failure(
            "There is no game.py here. Name your game's file, "
            "or playhall.games for the built-in games."
        )
    return found


def chosen_games(arguments: Namespace) -> list[type[Game]]:
    games = load_games((target_or_here if arguments.game else own_target)(arguments.target))
    if arguments.game is None:
        return games
    chosen = [game for game in games if game.name == arguments.game.strip().lower()]
    if not chosen:
        known = ", ".join(game.name for game in games)
        raise Failure(f"There is no game {arguments.game!r}. There is: {known}.")
    return chosen
