"""`playhall check`: plays generated matches, and reports the first bug of each game."""

import logging
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from playhall.cli.choice import add_target, chosen_games
from playhall.cli.failure import Failure
from playhall.cli.options import number
from playhall.engine.rules import Rules
from playhall.game import GameError

if TYPE_CHECKING:
    from playhall.testing.check import Report


def add_arguments(parser: ArgumentParser) -> None:
    add_target(parser)
    add = parser.add_argument
    add("--seconds", type=number(float), default=5, metavar="N", help="For each game. Default: 5.")
    add("--matches", type=number(int, 1), default=500, metavar="N", help="At most. Default: 500.")
    add("--seed", type=number(int), default=0, metavar="N", help="Another gives other matches.")


def run(arguments: Namespace) -> int:
    from hypothesis.configuration import set_hypothesis_home_dir
    from platformdirs import user_cache_path

    from playhall.testing.check import check

    set_hypothesis_home_dir(user_cache_path("playhall") / "hypothesis")
    failed = False
    for game in chosen_games(arguments):
        try:
            with _no_late_ticks():
                report = check(game, arguments.matches, arguments.seconds, arguments.seed)
        except GameError as error:
            raise Failure(error) from None
        print(_tell(Rules(game), report), flush=True)
        failed |= report.finding is not None or not report.matches
    return int(failed)


@contextmanager
def _no_late_ticks() -> Iterator[None]:
    """Ticks are checked as they run here, so their time says nothing about the game."""
    ticks = logging.getLogger("playhall.ticks")
    level = ticks.level
    ticks.setLevel(logging.ERROR)
    try:
        yield
    finally:
        ticks.setLevel(level)


def _tell(rules: Rules, report: "Report") -> str:
    if found := report.finding:
        detail = textwrap.indent(found.detail, "  ")
        lead = "To see it again, paste this into a test:" if found.repeats else "The match was:"
        return f"{rules.name}: {found.title}.\n\n{detail}\n\n{lead}\n\n{found.script.as_test()}"
    if not report.matches:
        return f"{rules.name}: No match would start. Do `can_start` and `Options` allow one?"
    lines = [f"{rules.name}: no bug in {report.matches} matches of {report.steps:,} steps in all."]
    if missed := [name for name in rules.actions if name not in report.accepted]:
        lines.append(f"  Never accepted, and so not checked: {', '.join(missed)}.")
    if not rules.actions:
        lines.append("  Players cannot do anything: no method has `@action`.")
    if not report.finished and not rules.game.drop_in:
        lines.append("  No match came to its end.")
    if len(lines) > 1 and not rules.has_bot:
        lines.append("  With a `bot`, or more --seconds, the matches get further.")
    return "\n".join(lines)
