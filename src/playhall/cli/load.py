"""`playhall load`: its options, and the run that they describe."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from random import Random

from playhall.cli.choice import target_or_here
from playhall.cli.failure import Failure
from playhall.cli.options import number

USUAL_SEATS = 8
TURN_RATE, REALTIME_RATE = 2, 5
MOST_RATE = 30
"""Well under the default limit on messages, and faster than any person."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="The name of a game on the server.")
    add("--url", default="http://127.0.0.1:8000", help="A server of yours. Default: %(default)s.")
    add("--players", metavar="N", type=number(int, 1, 5000), default=100, help="Default: 100.")
    add("--seconds", metavar="N", type=number(float, 1, 3600), default=30, help="Default: 30.")
    about = f"A player's tries a second. Default: {TURN_RATE}, or {REALTIME_RATE} in realtime."
    add("--rate", metavar="N", type=number(float, 0.01, MOST_RATE), help=about)
    about = f"Players in each room. Default: as many as fit, up to {USUAL_SEATS}."
    add("--seats", metavar="N", type=number(int, 1, 5000), help=about)
    add("--options", metavar="JSON", type=_object, help="The rooms' options.")
    add("--transport", choices=("websocket", "polling"), default="websocket")
    about = "Where the game's bot is. Default: game.py if it is here, or else the built-in games."
    add("--target", metavar="TARGET", help=about)


def run(arguments: Namespace) -> int:
    from playhall.cli.process import run_loop

    return run_loop(_run(arguments))


async def _run(arguments: Namespace) -> int:
    from playhall.cli.target import load_games
    from playhall.engine.rules import Rules
    from playhall.load.crowd import Crowd, Plan
    from playhall.load.moves import Moves
    from playhall.load.run import Run, look_up
    from playhall.protocol.text import defuse
    from playhall.terminal.address import Address

    try:
        url = Address.parse(arguments.url).server
        game, schema = await look_up(url, arguments.game.strip().lower())
    except (ValueError, LookupError) as error:
        raise Failure(defuse(str(error))) from None
    usual = max(game.min_seats, min(game.max_seats, USUAL_SEATS, arguments.players))
    seats = arguments.seats or usual
    if not game.min_seats <= seats <= game.max_seats:
        raise Failure(f"--seats is from {game.min_seats} to {game.max_seats} in this game.")
    if arguments.players < seats:
        raise Failure(f"One room takes {seats} players: raise --players.")
    known = load_games(target_or_here(arguments.target))
    moves = Moves(schema, next((Rules(g) for g in known if g.name == game.name), None), Random())
    rate = arguments.rate or (REALTIME_RATE if game.realtime else TURN_RATE)
    rooms = arguments.players // seats
    source = "its bot" if moves.rules else "guesses from its schema"
    who = f"{rooms * seats} players, {seats} to a room"
    print(defuse(f"Playing {game.name} at {url} with {who}, by {source}."), flush=True)
    plan = Plan(url, game, rooms, seats, rate, arguments.options, arguments.transport)
    crowd = Crowd(plan, moves)
    progress = Run(crowd, arguments.seconds)
    try:
        await crowd.run(progress.done)
    finally:
        progress.report()
    return int(bool(crowd.tally.failures) or not crowd.tally.moves.count)


def _object(text: str) -> object:
    try:
        if isinstance(options := json.loads(text), dict):
            return options
    except (ValueError, RecursionError):
        pass
    raise ArgumentTypeError(f'expected a JSON object such as {{"wins": 5}}, not {text!r}')
