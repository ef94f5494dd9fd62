"""What authors and operators wait for: the test kit, the command, a restart, the Python client."""

import asyncio
import statistics
import subprocess
import sys
import time

from bench.trial import Sample, Trial
from bench.work import Target, Work
from bench.works.realtime import CROWDED
from playhall.client import Client
from playhall.games.tictactoe import TicTacToe
from playhall.protocol.delta import Update
from playhall.testing import Table

KIT = "test kit, moves a second"
HELP = "playhall --help, s"
CLIENT = "Python client in an arena of 200, updates a second"
DRAWN_GAME = (4, 0, 8, 2, 1, 7, 3, 5, 6)


def kit(trial: Trial) -> Sample:
    moves, began = 0, time.perf_counter()
    while (took := time.perf_counter() - began) < trial.plan.seconds / 2:
        table = Table(TicTacToe)
        for turn, cell in enumerate(DRAWN_GAME):
            table.act(turn % 2, "place", cell=cell)
        trial.require(table.result and not table.result.winners, "The game was not drawn.")
        moves += len(DRAWN_GAME)
    return {KIT: moves / took}


def command_help(trial: Trial) -> Sample:
    times = []
    for _ in range(trial.scaled(9)):
        began = time.perf_counter()
        subprocess.check_output([sys.executable, "-m", "playhall", "--help"])
        times.append(time.perf_counter() - began)
    return {HELP: statistics.median(times)}


def restart(trial: Trial) -> Sample:
    began = time.perf_counter()
    server = trial.serve("tictactoe")
    empty = time.perf_counter() - began
    load = trial.load("turns", server)
    load.call("abandon", trial.scaled(10_000))
    server.process.child.kill()
    server.process.child.wait()
    began = time.perf_counter()
    server = trial.serve("tictactoe")
    full = time.perf_counter() - began
    load.call("resume", server.port)
    return {"start-up, empty, s": empty, "start-up with 10,000 live rooms, after kill -9, s": full}


def python_client(trial: Trial) -> Sample:
    size = min(trial.scaled(200), 500)
    trial.store = f"sqlite:///{trial.folder / 'arena.db'}"
    server = trial.serve("arena")
    load = trial.load("realtime", server, game="arena", options=CROWDED | {"capacity": size})
    code = str(load.call("seat", 1, size - 1)["code"])
    load.call("play")

    async def watch() -> Sample:
        async with Client(f"http://127.0.0.1:{server.port}", name="Python") as client:
            await client.join(code)
            await client.until(lambda: client.update)
            await asyncio.sleep(trial.plan.warm_up)
            sizes: list[int] = []
            client.on(Update, lambda update: sizes.append(len(update.view["players"])))
            began, cpu = time.perf_counter(), time.process_time()
            await asyncio.sleep(trial.plan.seconds)
            await client.until(lambda: sizes)
            took, cpu = time.perf_counter() - began, time.process_time() - cpu
        trial.require(set(sizes) == {size}, "The client did not see every player.")
        return {CLIENT: len(sizes) / took, "Python client's core used, %": 100 * cpu / took}

    return asyncio.run(watch())


def tools(trial: Trial) -> Sample:
    sample: Sample = {}
    for part in (kit, command_help, restart, python_client):
        sample |= part(trial)
        trial.close()
    return sample


TOOLS = Work(
    "tools",
    "the test kit, the command line, start-up and the Python client",
    ("playhall",),
    tools,
    (Target(KIT, least=50_000), Target(HELP, most=0.2), Target(CLIENT, least=59)),
    once=True,
)
