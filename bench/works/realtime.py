"""Realtime play: CPU and bytes for each update that is sent."""

import time
from functools import partial

from bench.trial import HERE, Load, Sample, Trial, usage
from bench.work import Target, Work

CPU = "CPU µs per update"
BYTES = "bytes per update"
TICKS = "ticks a second"
CROWDED = {"width": 2400, "height": 1800}
TICK = "p99 tick at most, ms"


def updates(trial: Trial, load: Load, rooms: int, size: int) -> Sample:
    load.call("seat", rooms, size)
    trial.warm_up(load)
    # A large room is still being told who joined it.
    time.sleep(size / 250)
    window = trial.measure(load)
    counts = window.counts
    trial.require(counts["fewest"], "A player received no update.")
    trial.require(counts["moving"], "Nobody moved.")
    sample = {
        CPU: 1e6 * window.cpu / counts["updates"],
        BYTES: counts["bytes"] / counts["updates"],
        "updates a second to each player": counts["updates"] / window.seconds / (rooms * size),
        "p99 gap between updates, ms": counts["gaps p99"],
        "players in a view": counts["seen"],
        "MiB in all": load.servers[0].process.rss() / 2**20,
    } | usage(window)
    if counts["ticks"]:
        sample[TICKS] = counts["ticks"] / window.seconds
    return sample


def realtime(game: str, rooms: int, size: int, options: dict[str, int], trial: Trial) -> Sample:
    if rooms > 1:
        rooms = trial.scaled(rooms, 1)
    else:
        size = min(trial.scaled(size), 500)
    server = trial.serve(game)
    load = trial.load("realtime", server, game=game, options=options | {"capacity": size})
    return updates(trial, load, rooms, size)


def skirmish(trial: Trial) -> Sample:
    server = trial.serve("skirmish", HERE / "games" / "skirmish.py")
    return updates(trial, trial.load("realtime", server, game="skirmish"), trial.scaled(10, 1), 20)


HALF_THE_CPU = Target(CPU, "colyseus", most=0.5)
HALF_THE_BYTES = Target(BYTES, "colyseus", most=0.5)

ROOMS = Work(
    "rooms",
    "40 arenas of 10, at 60 updates a second",
    ("playhall", "colyseus", "socket.io"),
    partial(realtime, "arena", 40, 10, {}),
    (HALF_THE_CPU, Target(BYTES, "colyseus", most=1.5)),
)
CROWD = Work(
    "crowd",
    "one arena of 200 in 2,400 by 1,800 px, at 60 updates a second",
    ("playhall", "colyseus", "socket.io"),
    partial(realtime, "arena", 1, 200, CROWDED),
    (HALF_THE_CPU, HALF_THE_BYTES),
)
WORLD = Work(
    "world",
    "500 in a 4,000 px arena, each seeing 400 px around, at 20 updates a second",
    ("playhall", "colyseus"),
    partial(
        realtime, "arena", 1, 500, {"width": 4000, "height": 4000, "sight": 400, "send_rate": 20}
    ),
    (HALF_THE_CPU, Target(TICKS, least=59.5), Target(TICK, most=16)),
)
SKIRMISH = Work(
    "skirmish",
    "10 rooms of 20 ships, with nested fields, floats and shots, at 60 updates a second",
    ("playhall", "colyseus"),
    skirmish,
    (HALF_THE_CPU, HALF_THE_BYTES),
)
