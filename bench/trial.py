"""One peer's turn at one work: its server, the load on it, and a measured window."""

import json
import select
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import psutil
from msgspec import Struct

from bench.process import Failed, Process, free_port, running

HERE = Path(__file__).parent
NODE_PEERS = {"colyseus": "colyseus", "socket.io": "socketio", "boardgame.io": "boardgame"}
CLIENTS = NODE_PEERS | {"python-socketio": "socketio"}
ANSWER_SECONDS = 120
SATURATED = 0.9

Sample = dict[str, float]
"""Figures, by the label that they have in the report."""


class Plan(Struct, frozen=True):
    seconds: float
    warm_up: float
    scale: float
    server_core: int
    load_core: int
    attach: str | None = None
    rate: float | None = None


class Server(Struct):
    process: Process
    port: int


class Load:
    """The Node process in load/, whose methods are called by name."""

    def __init__(self, process: Process, servers: list[Server]) -> None:
        self.process = process
        self.servers = servers

    def call(self, method: str, *args: object) -> Sample:
        child = self.process.child
        assert child.stdin and child.stdout
        line = b""
        if child.poll() is None:
            child.stdin.write(json.dumps([method, *args]).encode() + b"\n")
            child.stdin.flush()
            if select.select([child.stdout], [], [], ANSWER_SECONDS)[0]:
                line = child.stdout.readline()
        if not line:
            raise self.process.failure(f"The load failed at `{method}`.")
        return dict(json.loads(line))


class Window(Struct):
    seconds: float
    cpu: float
    """Seconds spent by the servers."""
    counts: Sample
    services: Sample
    """Seconds spent by each other process that was watched."""


class Trial(ExitStack):
    """Whatever it starts ends with it."""

    def __init__(self, plan: Plan, peer: str, folder: Path, earlier: dict[str, list[Sample]]):
        super().__init__()
        self.plan = plan
        self.peer = peer
        self.folder = folder
        self.earlier = earlier
        """This work's samples so far, by peer."""
        self.notes: list[str] = []
        self.store = f"sqlite:///{folder / 'hall.db'}"
        self._attach = None if peer in CLIENTS else plan.attach

    def scaled(self, count: int, least: int = 2) -> int:
        return max(least, round(count * self.plan.scale))

    def start(self, command: Sequence[object], core: int, **how: object) -> Process:
        return self.enter_context(running(command, core, self.folder / "log", **how))

    def serve(self, game: str, *playhall_arguments: object) -> Server:
        """Starts this trial's peer, on the server's core."""
        port = free_port()
        command: list[object]
        if self.peer in NODE_PEERS:
            command = ["node", HERE / "peers" / NODE_PEERS[self.peer] / "main.js", port, game]
        elif self.peer == "python-socketio":
            command = [sys.executable, HERE / "peers" / "python_socketio.py", port]
        else:
            command = [sys.executable, "-m", "playhall", "serve", *playhall_arguments]
            command += ["--port", port, "--store", self.store]
        process = self.start(command, self.plan.server_core, cwd=self.folder)
        process.wait_for(port, health=self.peer not in CLIENTS)
        return Server(process, port)

    def load(self, work: str, server: Server, client: str = "", **settings: object) -> Load:
        client = client or CLIENTS.get(self.peer, "playhall")
        settings = {"port": server.port} | settings
        command = ["node", HERE / "load" / "main.js", work, client, json.dumps(settings)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return Load(self.start(command, self.plan.load_core, **pipes), [server])

    def warm_up(self, load: Load) -> None:
        load.call("play")
        time.sleep(self.plan.warm_up)

    def measure(
        self, load: Load, during: Callable[[], object] | None = None, **services: Process
    ) -> Window:
        """Counts work and CPU over the same time: the plan's seconds, or one call of `during`."""
        servers = [server.process for server in load.servers]
        watched = [*servers, load.process, *services.values()]
        profiler = self._start_profiler(servers[0])
        load.call("count")
        began, machine, before = time.monotonic(), _machine_cpu(), [p.cpu() for p in watched]
        if during:
            during()
        else:
            time.sleep(self.plan.seconds)
        counts = load.call("count")
        seconds, machine = time.monotonic() - began, _machine_cpu() - machine
        spent = [process.cpu() - start for process, start in zip(watched, before, strict=True)]
        if profiler:
            profiler.wait()
        cpu, others = sum(spent[: len(servers)]), spent[len(servers) + 1 :]
        if seconds - counts["idle"] > SATURATED * seconds > cpu:
            self.notes.append("the load's core was the limit, not the server")
        if machine - sum(spent) > 0.25 * seconds:
            self.notes.append("other processes were busy on this machine")
        return Window(seconds, cpu, counts, dict(zip(services, others, strict=True)))

    def settle(self, load: Load) -> None:
        """Waits, for 5 s at most, until the server is nearly idle."""
        server = load.servers[0].process
        for _ in range(50):
            before = server.cpu()
            time.sleep(0.1)
            if server.cpu() - before < 0.02:
                return

    def require(self, done: object, what: str) -> None:
        if not done:
            raise Failed(f"{what}\n{(self.folder / 'log').read_text()[-2000:]}".strip())

    def _start_profiler(self, server: Process) -> "subprocess.Popen[bytes] | None":
        template, self._attach = self._attach, None
        if not template:
            return None
        command = template.format(pid=server.child.pid, seconds=round(self.plan.seconds))
        return subprocess.Popen(shlex.split(command), stdout=sys.stderr)


def usage(window: Window) -> Sample:
    return {
        "server's core used, %": 100 * window.cpu / window.seconds,
        "load's core used, %": 100 - 100 * window.counts["idle"] / window.seconds,
    }


def _machine_cpu() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system)
