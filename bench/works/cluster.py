"""What a move costs on PostgreSQL and Redis, at its room's owner and through another node."""

import shutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from bench.process import Process
from bench.trial import Sample, Trial
from bench.work import Target, Work
from bench.works.turns import CPU, throughput

TRANSACTIONS = "SELECT sum(xact_commit + xact_rollback) FROM pg_stat_database"


def start_services(trial: Trial) -> tuple[str, dict[str, Process], Callable[[], Sample]]:
    """Points the trial at PostgreSQL. Returns Redis' URL, both processes and their counters."""
    postgres_found = shutil.which("initdb") or Path("/usr/lib/postgresql").exists()
    trial.require(postgres_found, "PostgreSQL is missing: apt-get install postgresql.")
    trial.require(shutil.which("redis-server"), "Redis is missing: apt-get install redis-server.")
    import psycopg
    import redis

    # They inherit the harness's core, which is the load's.
    services = import_module("tests.support.services")
    postgres = trial.enter_context(services.Postgres(fsync=True))
    bus = trial.enter_context(services.Redis())
    trial.store = postgres.database()
    sql = trial.enter_context(psycopg.connect(trial.store, autocommit=True))
    stats = trial.enter_context(redis.Redis.from_url(bus.url))

    def operations() -> Sample:
        [(transactions,)] = sql.execute(TRANSACTIONS)
        commands = stats.info("stats")["total_commands_processed"]
        return {"PostgreSQL transactions": float(transactions), "Redis commands": commands}

    named = {"PostgreSQL": postgres, "Redis": bus}
    return bus.url, {n: Process(s.process, s.folder / "log") for n, s in named.items()}, operations


def cluster(trial: Trial) -> Sample:
    rooms = trial.scaled(1000)
    bus, services, operations = (
        ("", {}, dict) if trial.peer == "playhall" else start_services(trial)
    )
    arguments = ["--redis", bus] if bus else []
    load = trial.load("turns", trial.serve("tictactoe", *arguments))
    load.call("seat", rooms)
    if trial.peer == "relayed":
        # Every room was opened while there was one node, and now every player is at the other.
        gateway = trial.serve("tictactoe", *arguments)
        load.servers.append(gateway)
        load.call("resume", gateway.port)
    trial.warm_up(load)
    before = operations()
    window = trial.measure(load, None, **services)
    sample, moves = throughput(trial, window, rooms), window.counts["moves"]
    for name, count in operations().items():
        sample[f"{name} per move"] = (count - before[name]) / moves
    for name, seconds in window.services.items():
        sample[f"{name}'s CPU µs per move"] = 1e6 * seconds / moves
    return sample


CLUSTER = Work(
    "cluster",
    "`turns` on SQLite (playhall), on PostgreSQL at the owner, and relayed by a second node",
    ("playhall", "postgresql", "relayed"),
    cluster,
    (
        Target(CPU, "playhall", most=1.25, of="postgresql"),
        Target(CPU, "playhall", most=2, of="relayed"),
    ),
)
