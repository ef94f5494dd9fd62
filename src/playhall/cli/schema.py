"""`playhall schema`: a game's types, as JSON Schema."""

import json
from argparse import ArgumentParser, Namespace

from playhall.cli.choice import add_target, chosen_games
from playhall.cli.failure import Failure
from playhall.engine.rules import Rules
from playhall.engine.schema import game_schema
from playhall.game import GameError


def add_arguments(parser: ArgumentParser) -> None:
    add_target(parser)


def run(arguments: Namespace) -> None:
    games = chosen_games(arguments)
    if len(games) > 1:
        raise Failure(f"Choose with --game: {', '.join(game.name for game in games)}.")
    try:
        print(json.dumps(game_schema(Rules(games[0])), indent=2))
    except GameError as error:
        raise Failure(error) from None
