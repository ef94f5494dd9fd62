"""A full hall with a long past: how quickly it answers, and whether an arena notices."""

import time
from random import Random

from bench.trial import Sample, Trial, usage
from bench.work import Target, Work
from playhall.protocol.events import Result
from playhall.store.batch import Batch, Entrant, Finished, NewGuest
from playhall.store.store import Store

REQUESTS = {"join": "joining", "say": "chatting", "rooms": "listing", "leaderboard": "leaderboard"}
MISSED = "arena ticks that sent no update"
SERIES, RANKED_EVERY, ROOMS_A_COMMIT = 20, 20, 1000


def store_results(url: str, results: int) -> None:
    """Series of 20 matches among a fiftieth as many players as results. One in 20 is ranked."""
    random = Random(0)
    players = [NewGuest(f"old{n}", f"Old {n}", random.randbytes(32)) for n in range(results // 50)]
    store = Store(url)
    store.open()
    store.commit(Batch(0, guests=players))
    rooms, now = results // SERIES, time.time()
    for first in range(0, rooms, ROOMS_A_COMMIT):
        batch = Batch(first + 1)
        for room in range(first, min(rooms, first + ROOMS_A_COMMIT)):
            pair = [Entrant(s, p.id, p.name) for s, p in enumerate(random.sample(players, 2))]
            for match in range(1, SERIES + 1):
                result = Result([random.getrandbits(1)], "finished")
                ranked, ended = match % RANKED_EVERY == 0, now - rooms + room
                batch.results.append(
                    Finished(room, match, "tictactoe", ranked, result, pair, ended)
                )
        store.commit(batch)
        store.checkpoint()
    store.close()


def hall(trial: Trial) -> Sample:
    store_results(trial.store, trial.scaled(1_000_000, 1000))
    server = trial.serve("arena")
    load = trial.load("hall", server)
    squares = min(trial.scaled(50), 50)
    load.call("fill", trial.scaled(10_000, 100), trial.scaled(5000), squares)
    trial.warm_up(load)
    # Long enough for a few hundred of each request.
    window = trial.measure(load, lambda: time.sleep(4 * trial.plan.seconds))
    counts = window.counts
    for done in [*REQUESTS, "register", "heard", "fewest"]:
        trial.require(counts[done], f"The count of `{done}` is 0.")
    sample = {}
    for request, doing in REQUESTS.items():
        sample[f"{doing} p50, ms"] = counts[f"{request} p50"]
        sample[f"{doing} p99, ms"] = counts[f"{request} p99"]
    return sample | {
        "each request, times": counts["join"],
        "passwords hashed": counts["register"],
        MISSED: max(0, counts["unsent"]),
        "arena's p99 gap between updates, ms": counts["gaps p99"],
        "MiB in all": server.process.rss() / 2**20,
        **usage(window),
    }


HALL = Work(
    "hall",
    "5,000 in the lobby, 10,000 rooms, a million results, an arena of 50, and passwords hashed",
    ("playhall",),
    hall,
    (*(Target(f"{doing} p99, ms", most=20) for doing in REQUESTS.values()), Target(MISSED, most=0)),
    once=True,
)
