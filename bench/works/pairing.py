"""One pass of matchmaking over a long queue."""

import time
from random import Random

from bench.trial import Sample, Trial
from bench.work import Target, Work
from playhall.lobby.pairing import Shape, Ticket, pair

QUEUES = {
    "ranked duels, ms": (Shape(2, 2, ranked=True), [1]),
    "casual duels, ms": (Shape(2, 2), [1]),
    "ranked, 2 to 8 seats, ms": (Shape(2, 8, ranked=True), [1]),
    "ranked, 4 against 4, with parties, ms": (Shape(8, 8, 2, ranked=True), [1, 1, 1, 2, 3]),
}


def pairing(trial: Trial) -> Sample:
    random, sample = Random(0), {}
    for figure, (shape, sizes) in QUEUES.items():
        tickets = [
            Ticket(
                tuple(f"{number}-{member}" for member in range(random.choice(sizes))),
                since=random.uniform(0, 10),
                rating=random.gauss(1500, 300),
            )
            for number in range(trial.scaled(10_000, 200))
        ]
        began = time.perf_counter()
        tables = pair(tickets, shape, now=10)
        sample[figure] = 1000 * (time.perf_counter() - began)
        seated = [ticket for table in tables for ticket in table.tickets]
        trial.require(len(seated) == len(set(seated)), "A ticket was seated twice.")
        trial.require(len(seated) > 0.8 * len(tickets), "Too few tickets were seated.")
    return sample


PAIRING = Work(
    "pairing",
    "one pass over 10,000 tickets",
    ("playhall",),
    pairing,
    tuple(Target(figure, most=50) for figure in QUEUES),
)
