"""Keeps a server busy with visitors who come and go, and says whether anything leaks."""

import argparse
import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from bench.process import Failed, free_port, running
from bench.soak import findings
from bench.soak.findings import Finding, Sample
from playhall.cli.options import number
from playhall.hall.rooms.play import HORIZON
from playhall.store.schema import metadata

# Shorter than the defaults, so that each kind of expiry happens many times in a run.
SETTINGS = ("--grace", 10, "--finished-seconds", 20, "--waiting-seconds", 40)
DRAIN_SECONDS = HORIZON + 45
COLUMNS = ("links", "players", "rooms", "timers", "tasks", "matches_total")


class Watch:
    """Takes samples of a server, and prints each."""

    def __init__(self, port: int, store: Path) -> None:
        self._port = port
        self._store = store
        self._began = time.monotonic()
        self._last: Sample | None = None
        names = ("seconds", "CPU %", "RSS MiB", "store MiB", *COLUMNS)
        print(*(f"{name.removesuffix('_total'):>9}" for name in names))

    def sample(self) -> Sample:
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=30)) as http:
            http.request("GET", "/metrics")
            text = http.getresponse().read().decode()
        metrics: dict[str, float] = defaultdict(float)
        for family in text_string_to_metric_families(text):
            for series in family.samples:
                metrics[series.name.partition("_")[2]] += series.value
        pragmas = ("page_count", "freelist_count", "page_size")
        pages, free, size = (self._ask(f"PRAGMA {name}") for name in pragmas)
        wal = Path(f"{self._store}-wal").stat().st_size
        now = Sample(time.monotonic() - self._began, dict(metrics), (pages - free) * size, wal)
        last, self._last = self._last or now, now
        used = metrics["cpu_seconds_total"] - last.metrics["cpu_seconds_total"]
        cpu = 100 * used / ((now.seconds - last.seconds) or 1)
        sizes = f"{now.seconds:9.0f} {cpu:9.0f} {now.rss:9.1f} {now.store / 2**20:9.1f}"
        print(sizes, *(f"{metrics[name]:9.0f}" for name in COLUMNS), flush=True)
        return now

    def rows(self) -> dict[str, int]:
        return {table: self._ask(f"SELECT count(*) FROM {table}") for table in metadata.tables}

    def _ask(self, query: str) -> int:
        with closing(sqlite3.connect(f"{self._store.as_uri()}?mode=ro", uri=True)) as database:
            return int(database.execute(query).fetchone()[0])


def soak(connections: int, seconds: float, folder: Path) -> list[Finding]:
    cores, port, store = sorted(os.sched_getaffinity(0)), free_port(), folder / "soak.db"
    serve = [sys.executable, "-m", "playhall", "serve", "--port", port, *SETTINGS]
    visit = ["node", Path(__file__).with_name("crowd.js"), port, connections, seconds]
    period = max(1.0, seconds / 60)
    with running([*serve, "--store", f"sqlite:///{store}"], cores[-1], folder / "log") as server:
        server.wait_for(port, health=True)
        watch = Watch(port, store)
        first, busy = watch.sample(), []
        with running(visit, cores[0], folder / "crowd", stdout=subprocess.PIPE) as crowd:
            while crowd.child.poll() is None:
                time.sleep(period)
                if (sample := watch.sample()).seconds < seconds:
                    busy.append(sample)
            if crowd.child.returncode:
                raise server.failure(str(crowd.failure("The visitors could not go on.")))
            counts = json.loads(crowd.child.communicate()[0])
        deadline = time.monotonic() + DRAIN_SECONDS
        while time.monotonic() < deadline:
            time.sleep(5)
            last, rows = watch.sample(), watch.rows()
            if not findings.leftovers(first, last) and findings.kept(rows, counts["guests"]).holds:
                break
        complaints = [line for line in server.log.read_text().splitlines() if " ERROR " in line]
    peak = max(sample.metrics["players"] for sample in busy)
    done = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    return [
        Finding("The hall was full", peak >= 0.95 * connections, f"{peak:,.0f} at once. {done}."),
        Finding("No error was logged", not complaints, "\n".join(complaints[:5])),
        findings.memory(busy),
        findings.leaks(first, last),
        findings.kept(rows, counts["guests"]),
        findings.growth(busy),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.soak", description=__doc__)
    parser.add_argument("--minutes", type=number(float, 0.1, 1440), default=15, help="(15)")
    parser.add_argument("--connections", type=number(int, 10, 25000), default=10000, help="(10000)")
    arguments = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most_files < arguments.connections + 200:
        parser.error(f"this system allows only {most_files} open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="playhall-soak-") as folder:
        found = soak(arguments.connections, arguments.minutes * 60, Path(folder))
    print("", *found, sep="\n")
    return any(finding.holds is False for finding in found)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failed as failure:
        sys.exit(f"soak: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
