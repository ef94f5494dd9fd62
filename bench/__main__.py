"""Times Playhall beside its peers, and prints each figure beside its target."""

import argparse
import json
import os
import platform
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import msgspec

from bench import chart, report
from bench.trial import HERE, NODE_PEERS, Plan
from bench.work import Outcome, run
from bench.works import WORKS


class Results(msgspec.Struct):
    machine: str
    plan: Plan
    outcomes: list[Outcome]


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


def parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("works", nargs="*", metavar="WORK", help=f"any of {', '.join(WORKS)}; all by default")
    add("--peers", help="those to run, with commas between; all of each work by default")
    add("--rounds", type=int, default=3, help="runs of each peer (3)")
    add("--seconds", type=positive, default=4, help="length of a measured window (4)")
    add("--warm-up", type=positive, default=2, help="seconds of load before it (2)")
    add("--scale", type=positive, default=1, help="multiplies rooms and players (1)")
    add("--rate", type=positive, help="moves a second for latency (half of Colyseus' peak)")
    add("--attach", metavar="COMMAND", help="a profiler for Playhall, with {pid} and {seconds}")
    add("--out", type=Path, default=HERE / "results", help="for stores and JSON; on a real disk")
    add("--chart", type=Path, metavar="SVG", help="draw the ratios in this file")
    add("--show", type=Path, metavar="JSON", help="report an earlier run, and measure nothing")
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.works) - set(WORKS):
        parser.error(f"no work is called {min(unknown)}; choose from {', '.join(WORKS)}")
    arguments.works = [WORKS[name] for name in arguments.works or WORKS]
    known = sorted({peer for work in arguments.works for peer in work.peers})
    arguments.peers = arguments.peers.replace(",", " ").split() if arguments.peers else known
    if unknown := set(arguments.peers) - set(known):
        parser.error(f"{min(unknown)} is no peer of these works; choose from {', '.join(known)}")
    if arguments.rounds < 1:
        parser.error("--rounds is at least 1")
    return arguments


def install_peers() -> None:
    pinned = json.loads((HERE / "package.json").read_text())["dependencies"]
    manifests = {name: HERE / "node_modules" / name / "package.json" for name in pinned}
    found = {n: json.loads(m.read_text())["version"] for n, m in manifests.items() if m.exists()}
    if found != pinned:
        command = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
        if subprocess.run(command, cwd=HERE, stdout=sys.stderr).returncode:
            sys.exit("bench: npm could not install the peers.")


def measure(arguments: argparse.Namespace) -> Results:
    if sys.platform != "linux" or not shutil.which("node"):
        sys.exit("bench: the benchmark needs Linux, and Node 20 or later.")
    if NODE_PEERS.keys() & arguments.peers:
        install_peers()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[:1])
    plan = Plan(
        seconds=arguments.seconds,
        warm_up=arguments.warm_up,
        scale=arguments.scale,
        server_core=cores[-1],
        load_core=cores[0],
        attach=arguments.attach,
        rate=arguments.rate,
    )
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    machine = f"{len(cores)} {platform.machine()} cores, Python {platform.python_version()}"
    results = Results(f"{machine}, Node {node[1:]}", plan, [])
    print(heading(results))
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    path = out / time.strftime("%Y%m%d-%H%M%S.json")
    for work in arguments.works:
        if peers := [peer for peer in work.peers if peer in arguments.peers]:
            results.outcomes.append(run(work, peers, arguments.rounds, plan, out))
            print(report.markdown(results.outcomes[-1]), flush=True)
            path.write_bytes(msgspec.json.encode(results))
    print(f"Figures are in {path}", file=sys.stderr)
    return results


def heading(results: Results) -> str:
    plan = results.plan
    scale = "" if plan.scale == 1 else f" **At {plan.scale:g} times the stated sizes.**"
    return f"{results.machine}. Medians (lowest–highest) of {plan.seconds:g} s windows.{scale}\n"


def main(argv: list[str] | None = None) -> int:
    arguments = parse(argv)
    if arguments.show:
        results = msgspec.json.decode(arguments.show.read_bytes(), type=Results)
        print(heading(results), *map(report.markdown, results.outcomes), sep="\n")
    else:
        results = measure(arguments)
    if arguments.chart:
        arguments.chart.write_text(chart.svg(results.outcomes))
    return any(outcome.failed for outcome in results.outcomes)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
