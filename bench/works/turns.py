"""Turn-based play: moves for each second of CPU, memory and latency."""

import os
import statistics
import time
from pathlib import Path

from bench.trial import HERE, Load, Sample, Trial, Window, usage
from bench.work import Target, Work

MOVES = "moves per CPU second"
CPU = "CPU µs per move"
MEMORY = "KiB per seated player"
PEAK = "peak moves a second"


def throughput(trial: Trial, window: Window, rooms: int) -> Sample:
    counts = window.counts
    trial.require(counts["moves"], "No move was made.")
    if counts["rooms"] < rooms:
        trial.notes.append("some rooms made no move in the window")
    return {
        MOVES: counts["moves"] / window.cpu,
        CPU: 1e6 * window.cpu / counts["moves"],
        PEAK: counts["moves"] / window.seconds,
        "matches a second": counts["matches"] / window.seconds,
        "bytes per move": counts["bytes"] / counts["moves"],
    } | usage(window)


def turns(trial: Trial) -> Sample:
    rooms = trial.scaled(1000)
    server = trial.serve("tictactoe")
    load = trial.load("turns", server)
    # The first rooms pay for code and caches that later ones do not.
    first = max(1, rooms // 20)
    load.call("seat", first)
    before = server.process.rss()
    load.call("seat", rooms)
    seated = server.process.rss()
    trial.warm_up(load)
    sample = throughput(trial, trial.measure(load), rooms)
    sample[MEMORY] = (seated - before) / 1024 / (2 * (rooms - first))
    sample["MiB in all, under play"] = server.process.rss() / 2**20
    colyseus = trial.earlier.get("colyseus", [sample] if trial.peer == "colyseus" else [])
    if rate := trial.plan.rate or (colyseus and colyseus[0][PEAK] / 2):
        sample |= latency(trial, load, rate, sample[PEAK])
    if trial.peer == "playhall":
        sample["this disk's commit, ms"] = commit_time(trial.folder / "commits")
    return sample


def cards(trial: Trial) -> Sample:
    rooms = trial.scaled(500)
    load = trial.load("cards", trial.serve("eights", HERE.parent / "examples" / "eights"))
    load.call("seat", rooms)
    trial.warm_up(load)
    return throughput(trial, trial.measure(load), rooms)


def latency(trial: Trial, load: Load, rate: float, peak: float) -> Sample:
    if peak < rate:
        trial.notes.append("its peak is below the paced rate, so it has no latency")
        return {}
    load.call("pace", rate)
    time.sleep(trial.plan.warm_up / 4)
    window = trial.measure(load)
    return {
        "paced moves a second": window.counts["moves"] / window.seconds,
        "paced p50, ms": window.counts["moves p50"],
        "paced p99, ms": window.counts["moves p99"],
        "paced CPU µs per move": 1e6 * window.cpu / max(1, window.counts["moves"]),
    }


def commit_time(path: Path) -> float:
    """The median milliseconds to append a page and sync it."""
    times = []
    with path.open("wb", buffering=0) as file:
        for _ in range(50):
            began = time.perf_counter()
            file.write(bytes(4096))
            os.fdatasync(file)
            times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


TURNS = Work(
    "turns",
    "1,000 rooms of tic-tac-toe, played to the end and rematched",
    # Colyseus is first, because its peak sets the paced rate.
    ("colyseus", "playhall", "socket.io", "boardgame.io", "python-socketio"),
    turns,
    (
        Target(MOVES, "colyseus", least=2),
        Target(MOVES, "socket.io", least=2),
        Target(MEMORY, "colyseus", most=0.5),
    ),
)
CARDS = Work(
    "cards",
    "500 rooms of Crazy Eights for four, played to the end and rematched",
    ("playhall", "colyseus"),
    cards,
    (Target(MOVES, "colyseus", least=2),),
)
