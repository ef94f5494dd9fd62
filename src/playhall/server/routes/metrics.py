"""`/metrics`: a node's figures for Prometheus. No label takes a value that a player chose."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from playhall.hall.hall import Hall
from playhall.protocol.errors import Code, Refusal
from playhall.protocol.events import Phase, Reason
from playhall.server.routes.meters import Meters, Timings
from playhall.server.routes.secret import Secret, is_direct

Labelled = Mapping[tuple[Any, ...], float]


def routes(
    hall: Hall, meters: Meters, links: Callable[[], int], secret: Secret | None
) -> list[BaseRoute]:
    figures = Figures(hall, meters, links)

    async def metrics(request: Request) -> Response:
        if not is_direct(request):
            if secret is None:
                return PlainTextResponse("Only for loopback, unless --metrics-secret is set.", 403)
            try:
                secret.check(request)
            except Refusal as why:
                return PlainTextResponse(why.message, 429 if why.code == "rate_limited" else 401)
        headers = {"cache-control": "no-store", "content-type": CONTENT_TYPE_PLAIN_0_0_4}
        return Response(generate_latest(figures), headers=headers)

    return [Route("/metrics", metrics)]


class Figures:
    """A Prometheus collector, which reads the hall only when it is scraped."""

    def __init__(self, hall: Hall, meters: Meters, links: Callable[[], int]) -> None:
        self._hall = hall
        self._meters = meters
        self._links = links
        self._process = ProcessCollector(registry=None)

    def collect(self) -> Iterator[Metric]:
        hall, meters, owner = self._hall, self._meters, self._hall.owner
        for name, about, value in (
            ("ready", "1 while /healthz answers 200.", not hall.problems()),
            ("links", "Open Engine.IO links, on all ports.", self._links()),
            ("players", "Players who are connected to this node.", len(hall.gateway.connections)),
            ("seats", "Seats that people hold in this node's rooms.", len(owner.seats)),
            ("unreadable_rooms", "Stored rooms that would not load.", len(owner.unreadable)),
            ("backlog", "Snapshots that wait for the next commit.", len(hall.outbox.batch.saves)),
            ("timers", "Alarms that rooms have set.", owner.clock.pending),
            ("tasks", "Tasks on the event loop.", len(asyncio.all_tasks())),
            ("memory_blocks", "Blocks that Python has allocated.", sys.getallocatedblocks()),
        ):
            yield GaugeMetricFamily(f"playhall_{name}", about, value)

        rooms = Counter((live.game, live.room.facts.phase) for live in owner.rooms.values())
        yield _filled(
            GaugeMetricFamily("playhall_rooms", "This node's rooms.", labels=["game", "phase"]),
            {key: rooms[key] for key in product(hall.games, get_args(Phase))},
        )
        queued = Counter((each.game, each.ranked) for each in hall.desks.ushers.tickets.values())
        yield _filled(
            GaugeMetricFamily("playhall_queued", "Players in a queue.", labels=["game", "ranked"]),
            {key: queued[key] for key in meters.waits},
        )
        yield _filled(
            CounterMetricFamily("playhall_matches", "Ended matches.", labels=["game", "reason"]),
            {key: meters.matches[key] for key in product(hall.games, get_args(Reason))},
        )
        yield _filled(
            CounterMetricFamily("playhall_refusals", "Refused requests.", labels=["code"]),
            {(code,): owner.refusals[code] for code in get_args(Code)},
        )
        yield CounterMetricFamily("playhall_saves", "Snapshots that were stored.", meters.saves)

        ticks = {(game,): timings for game, timings in meters.ticks.items()}
        yield _histogram("tick", "A tick, with building its updates.", ticks, "game")
        yield _histogram("queue_wait", "From a ticket to a table.", meters.waits, "game", "ranked")
        yield _histogram("commit", "A commit, with its retries.", {(): meters.commits})
        yield _histogram("loop_lag", "How late the event loop runs a timer.", {(): meters.lag})
        yield from self._process.collect()


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: Labelled) -> Metric:
    for key, value in values.items():
        family.add_metric(_labels(key), value)
    return family


def _histogram(name: str, about: str, series: Mapping[Any, Timings], *labels: str) -> Metric:
    family = HistogramMetricFamily(f"playhall_{name}_seconds", about, labels=labels)
    for key, timings in series.items():
        buckets = [(f"{edge:g}".replace("inf", "+Inf"), count) for edge, count in timings.buckets()]
        family.add_metric(_labels(key), buckets, timings.total)
    return family


def _labels(key: tuple[Any, ...]) -> list[str]:
    return [str(part).lower() for part in key]
