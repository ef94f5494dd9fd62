"""Each feature through each interface, at a usual size and at ten times that."""

import asyncio
import shutil
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from functools import partial
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

from bench.process import free_port
from bench.trial import HERE, Sample, Server, Trial
from bench.work import Work
from bench.works.hall import store_results
from playhall.client import Client
from playhall.games.tictactoe import TicTacToe
from playhall.hall.hall import Hall
from playhall.hall.outlet import Deaf
from playhall.protocol import requests
from playhall.store import Store

SIZES = {"usual": 1, "ten times": 10}
ROOMS, RESULTS, STORED_ROOMS = 50, 10_000, 10_000
TRIES = 25


def _start(trial: Trial, interface: str) -> Server:
    if interface != "plain ASGI":
        return trial.serve("rps")
    port = free_port()
    uvicorn = [sys.executable, "-m", "uvicorn", "--app-dir", HERE.parent, "--no-access-log"]
    command = [*uvicorn, "bench.embedded:app", "--port", port]
    process = trial.start(command, trial.plan.server_core, cwd=trial.folder)
    process.wait_for(port, health=True)
    return Server(process, port)


async def _median(calls: Iterable[Callable[[], Awaitable[object]]]) -> float:
    times = []
    for call in calls:
        began = time.perf_counter()
        await call()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


async def _play(server: Server, transport: str, rooms: int, rounds: int) -> Sample:
    """Rock-paper-scissors, which nothing was tuned to, through the Python client."""
    url = f"http://127.0.0.1:{server.port}"
    async with AsyncExitStack() as stack:

        async def enter(**auth: str) -> Client:
            client = Client(url, sync="full", transports=[transport], **auth)
            return await stack.enter_async_context(client)

        async def seat_pair() -> None:
            host, guest = await enter(name="Host"), await enter(name="Guest")
            await guest.join(await host.create("rps", {"wins": 1000}))
            players.extend((host, guest))

        players: list[Client] = []
        for first in range(0, rooms, TRIES):
            await asyncio.gather(*(seat_pair() for _ in range(min(TRIES, rooms - first))))
        cpu = server.process.cpu()
        for _ in range(rounds):
            await asyncio.gather(*(player.act("throw", hand="rock") for player in players))
        cpu = server.process.cpu() - cpu
        some = players[::2][:TRIES]
        asks: dict[str, Callable[[Client], Awaitable[object]]] = {
            "move": lambda client: client.act("throw", hand="paper"),
            "chat": lambda client: client.say("hello"),
            "lobby": lambda client: client.request(requests.Lobby()),
            "history": lambda client: client.request(requests.History()),
            "resume": lambda client: enter(token=client.token),
        }
        sample = {"server CPU µs a move": 1e6 * cpu / rounds / len(players)}
        for name, ask in asks.items():
            sample[f"{name}, ms"] = await _median(partial(ask, client) for client in some)
        sample["seat two new players, ms"] = await _median([seat_pair] * TRIES)
        return sample


def interfaces(trial: Trial, times: int) -> Sample:
    sample = {}
    for interface in ("fast path", "plain ASGI", "polling"):
        server = _start(trial, interface)
        transport = "polling" if interface == "polling" else "websocket"
        played = asyncio.run(_play(server, transport, trial.scaled(ROOMS * times), 30 // times))
        sample |= {f"{interface}: {figure}": value for figure, value in played.items()}
        trial.close()
    return sample


def _timed(work: Callable[[], object], tries: int = 1) -> float:
    return 1000 * statistics.median(timeit.repeat(work, number=1, repeat=tries))


def records(trial: Trial, times: int) -> Sample:
    trial.store = f"sqlite:///{trial.folder / 'records.db'}"
    store_results(trial.store, trial.scaled(RESULTS * times, 1000))
    url = f"http://127.0.0.1:{trial.serve('tictactoe').port}"

    def get(path: str) -> None:
        with urlopen(f"{url}/api/{path}") as response:
            response.read()

    sample = {
        f"HTTP: {path}, ms": _timed(partial(get, path), TRIES)
        for path in ("games", "leaderboard/tictactoe", "players/old1", "players/old1/matches")
    }
    for name, *words in [("players", "list"), ("backup", str(trial.folder / "backup.db"))]:
        command = [sys.executable, "-m", "playhall", name, "--store", trial.store, *words]
        sample[f"playhall {name}, ms"] = _timed(partial(subprocess.check_output, command))
    if chromium := shutil.which("chromium"):
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page()

            def load() -> None:
                page.goto(url)
                page.get_by_role("button", name="Ranked").first.wait_for()

            sample["home page, uncached, ms"] = _timed(load)
    return sample


async def _store_rooms(url: str, count: int) -> None:
    """Matches in play, made without sockets: there are not enough ports for the players."""
    async with Hall([TicTacToe], Store(url)).running() as hall:
        rules = hall.games["tictactoe"]
        for number in range(count):
            room = hall.owner.open(rules, rules.default_options)
            for name in ("Host", "Guest"):
                room.enter(hall.connect(Deaf(), requests.Auth(name)))
            if number % 1000 == 0:
                await hall.committer.settled()


def start_up(trial: Trial, times: int) -> Sample:
    trial.store = f"sqlite:///{trial.folder / 'rooms.db'}"
    rooms = trial.scaled(STORED_ROOMS * times)
    asyncio.run(_store_rooms(trial.store, rooms))
    began = time.perf_counter()
    server = trial.serve("tictactoe")
    took = time.perf_counter() - began
    return {"start-up, s": took, "MiB after start-up": server.process.rss() / 2**20}


def sizes(trial: Trial) -> Sample:
    times, trial.peer = SIZES[trial.peer], "playhall"
    sample: Sample = {}
    for part in (interfaces, records, start_up):
        sample |= part(trial, times)
        trial.close()
    return sample


GROWTH = Work(
    "sizes",
    f"usually {ROOMS} rooms in play, {RESULTS:,} results and {STORED_ROOMS:,} rooms to recover",
    tuple(SIZES),
    sizes,
    (),
    once=True,
)
