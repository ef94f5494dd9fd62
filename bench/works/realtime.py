"""Realtime play: CPU and bytes for each update that is sent."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

from bench.trial import HERE, Load, Sample, Server, Trial, usage
from bench.work import Target, Work

CPU = "CPU µs per update"
BYTES = "bytes per update"
TICKS = "ticks a second"
CROWDED = {"width": 2400, "height": 1800}
TICK = "p99 tick at most, ms"

Buckets = dict[float, float]
"""How many ticks took at most so many seconds."""


def tick_times(trial: Trial, server: Server) -> Buckets:
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as http:
        http.request("GET", "/metrics")
        response = http.getresponse()
        if response.status != 200:
            trial.notes.append(f"/metrics answered {response.status}, so ticks were not timed")
            return {}
        families = text_string_to_metric_families(response.read().decode())
    return {
        float(sample.labels["le"]): sample.value
        for family in families
        for sample in family.samples
        if sample.name == "playhall_tick_seconds_bucket" and sample.labels["game"] == "arena"
    }


def updates(
    trial: Trial, load: Load, rooms: int, size: int, histogram: Callable[[], Buckets] = dict
) -> Sample:
    load.call("seat", rooms, size)
    trial.warm_up(load)
    # A large room is still being told who joined it.
    time.sleep(size / 250)
    before = histogram()
    window = trial.measure(load)
    within = {edge: count - before[edge] for edge, count in histogram().items()}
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
    if within:
        sample[TICK] = 1000 * min(e for e, n in within.items() if n >= 0.99 * within[math.inf])
    return sample


def arena(rooms: int, size: int, options: dict[str, int], trial: Trial) -> Sample:
    if rooms > 1:
        rooms = trial.scaled(rooms, 1)
    else:
        size = min(trial.scaled(size), 500)
    server = trial.serve("arena")
    load = trial.load("realtime", server, game="arena", options=options | {"capacity": size})
    histogram = partial(tick_times, trial, server) if trial.peer == "playhall" else dict
    return updates(trial, load, rooms, size, histogram)


def skirmish(trial: Trial) -> Sample:
    server = trial.serve("skirmish", HERE / "games" / "skirmish.py")
    return updates(trial, trial.load("realtime", server, game="skirmish"), trial.scaled(10, 1), 20)


HALF_THE_CPU = Target(CPU, "colyseus", most=0.5)
HALF_THE_BYTES = Target(BYTES, "colyseus", most=0.5)

ROOMS = Work(
    "rooms",
    "40 arenas of 10, at 60 updates a second",
    ("playhall", "colyseus", "socket.io"),
    partial(arena, 40, 10, {}),
    (HALF_THE_CPU, Target(BYTES, "colyseus", most=1.5)),
)
CROWD = Work(
    "crowd",
    "one arena of 200 in 2,400 by 1,800 px, at 60 updates a second",
    ("playhall", "colyseus", "socket.io"),
    partial(arena, 1, 200, CROWDED),
    (HALF_THE_CPU, HALF_THE_BYTES),
)
WORLD = Work(
    "world",
    "500 in a 4,000 px arena, each seeing 400 px around, at 20 updates a second",
    ("playhall", "colyseus"),
    partial(arena, 1, 500, {"width": 4000, "height": 4000, "sight": 400, "send_rate": 20}),
    (HALF_THE_CPU, Target(TICKS, least=59.5), Target(TICK, most=16)),
)
SKIRMISH = Work(
    "skirmish",
    "10 rooms of 20 ships, with nested fields, floats and shots, at 60 updates a second",
    ("playhall", "colyseus"),
    skirmish,
    (HALF_THE_CPU, HALF_THE_BYTES),
)
