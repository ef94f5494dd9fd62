"""From connecting to seated, through matchmaking."""

import statistics
from functools import partial

from bench.trial import Sample, Trial, Window
from bench.work import Target, Work

JOINS = "joins per CPU second"


def join(trial: Trial) -> Sample:
    load = trial.load("join", trial.serve("tictactoe"))
    arrive = partial(load.call, "arrive", trial.scaled(1000))

    def waves(seconds: float) -> list[Window]:
        """Each wave leaves before the next, unmeasured: Colyseus searches all of its rooms."""
        windows: list[Window] = []
        while sum(window.seconds for window in windows) < seconds:
            windows.append(trial.measure(load, arrive))
            load.call("depart")
            trial.settle(load)
        return windows

    # Node takes thousands of joins to compile this path.
    waves(3 * trial.plan.warm_up)
    windows = waves(trial.plan.seconds / 2)
    joins = sum(window.counts["joins"] for window in windows)
    return {
        JOINS: joins / sum(window.cpu for window in windows),
        "joins a second, 32 at a time": joins / sum(window.seconds for window in windows),
        "p99, ms": statistics.median(window.counts["joins p99"] for window in windows),
    }


JOIN = Work(
    "join",
    "waves of 2,000 new players, from connecting to a first view of tic-tac-toe",
    ("playhall", "colyseus"),
    join,
    (Target(JOINS, "colyseus", least=2),),
)
