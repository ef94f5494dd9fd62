"""`playhall export`: a finished match, as the start of a test."""

import math
from argparse import ArgumentParser, Namespace

from playhall.cli.choice import target_or_here
from playhall.cli.failure import Failure
from playhall.cli.options import number
from playhall.cli.stores import add_store, database, store_url
from playhall.cli.target import load_games
from playhall.engine.frame import SnapshotError, read_frame
from playhall.game import Player, Seat
from playhall.store import replays
from playhall.store.batch import Finished
from playhall.testing.export import as_test


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("match", metavar="MATCH", help="A match's id, or the address of its replay.")
    add("target", nargs="?", metavar="TARGET", help="Where its game is. Default: as for check.")
    about = "How many stored changes into the match. Default: just before the last."
    add("--step", type=number(int), metavar="N", help=about)
    add_store(parser)


def run(arguments: Namespace) -> None:
    match = arguments.match.strip().partition("?")[0].rstrip("/").rpartition("/")[2].lower()
    with database(store_url(arguments)) as store:
        store.check()
        replay = store.read(replays.load, match, math.inf)
    if replay is None:
        raise Failure(f"This store has no replay of a finished match {match!r}.")
    finished, snapshots = replay.finished, replay.snapshots
    games = {game.name: game for game in load_games(target_or_here(arguments.target))}
    if (game := games.get(finished.game)) is None:
        raise Failure(f"That is a match of {finished.game}. Name the TARGET that has this game.")
    step = max(len(snapshots) - 2, 0) if arguments.step is None else arguments.step
    if step >= len(snapshots):
        raise Failure(f"That match has the steps 0 to {len(snapshots) - 1}.")
    try:
        players = _players(finished, read_frame(game, snapshots[step]).now)
        title = f"match_{match.replace('-', '_')}_from_step_{step}"
        print(as_test(game, snapshots[step], players, finished.options, title), end="")
    except SnapshotError as error:
        raise Failure(f"That match does not fit the game as it is now: {error}.") from None


def _players(finished: Finished, now: float) -> dict[Seat, Player]:
    """Those who sat there then, without their names: a test gets published."""
    teams = {seat: n for n, team in enumerate(finished.result.teams or ()) for seat in team}
    return {
        e.seat: Player(
            f"player-{e.seat + 1}", f"Player {e.seat + 1}", e.character, teams.get(e.seat)
        )
        for e in sorted(finished.entrants, key=lambda entrant: entrant.seat)
        if (e.since or 0) <= now and (e.until is None or now < e.until)
    }
