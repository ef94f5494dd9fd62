"""A process under measurement: pinned to a core, with its CPU time and memory."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil

START_SECONDS = 120


class Failed(Exception):
    """A measurement could not be made, or its work was not really done."""


class Process:
    def __init__(self, child: "subprocess.Popen[bytes]", log: Path) -> None:
        self.child = child
        self.log = log

    def cpu(self) -> float:
        """User and system seconds of every thread, of this process and all below it."""
        return sum(self._each(_cpu))

    def rss(self) -> float:
        return sum(self._each(lambda process: process.memory_info().rss))

    def failure(self, what: str) -> Failed:
        return Failed(f"{what}\n{self.log.read_text(errors='replace')[-2000:]}".strip())

    def wait_for(self, port: int, health: bool = False) -> None:
        """Waits until the port is open, and with `health` until /healthz answers 200."""
        deadline = time.monotonic() + START_SECONDS
        while self.child.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=5)) as http:
                http.connect()
                if not health:
                    return
                http.request("GET", "/healthz")
                if http.getresponse().status == 200:
                    return
            time.sleep(0.01)
        raise self.failure("The server did not start.")

    def _each(self, read: Callable[[psutil.Process], float]) -> Iterator[float]:
        if self.child.poll() is not None:
            raise self.failure("A process ended early.")
        root = psutil.Process(self.child.pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess, OSError):
                yield read(process)


def _cpu(process: psutil.Process) -> float:
    # The id of Linux's CPU clock for a process, which counts nanoseconds; /proc counts 10 ms.
    own = time.clock_gettime(~process.pid << 3 | 2)
    ended = process.cpu_times()
    return float(own + ended.children_user + ended.children_system)


@contextmanager
def running(command: Sequence[object], core: int, log: Path, **how: Any) -> Iterator[Process]:
    """Runs `command` on one core until the block ends. What it prints goes to `log`."""
    # An operator's own PLAYHALL_ settings would point the server at their store.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PLAYHALL_")}
    with log.open("ab") as output:
        how = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **how}
        child = subprocess.Popen(
            ["taskset", "-c", str(core), *map(str, command)],
            env=env | {"NODE_ENV": "production"},
            **how,
        )
    with child:
        try:
            yield Process(child, log)
        finally:
            with suppress(psutil.NoSuchProcess):
                for below in psutil.Process(child.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        below.kill()
            child.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
