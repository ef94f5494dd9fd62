"""`--workers`: several nodes behind one port, under a parent that keeps them running."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from playhall.app import Playhall
from playhall.cli import process
from playhall.cli.failure import Failure
from playhall.server.siblings import Siblings

log = logging.getLogger("playhall")

WATCH_SECONDS = 0.1
RESTART_SECONDS = 1
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def check(playhall: Playhall) -> None:
    if not playhall.redis:
        raise Failure("Each worker is a node, so --workers needs --redis and a PostgreSQL --store.")
    if sys.platform == "win32":
        raise Failure("Windows cannot fork workers. Start several servers, each on its own port.")


class Workers:
    def __init__(self, playhall: Playhall, doors: Sequence[process.Door], count: int) -> None:
        self._playhall = playhall
        self._doors = [door._replace(siblings=Siblings(count)) for door in doors]
        self._count = count
        self._running: dict[int, BaseProcess] = {}
        self._stopping = False
        self._lifeline = os.pipe()
        """Only the parent keeps its writing end, so the workers see it close however that ends."""

    def run(self) -> None:
        """Serves until SIGTERM or Ctrl+C, which it passes on."""
        for each in _SIGNALS:
            signal.signal(each, self._stop)
        try:
            for report in [self._start(number) for number in range(self._count)]:
                if (failure := _failure(report)) and not self._stopping:
                    raise Failure(failure)
            process.greet(self._doors)
            while not self._stopping:
                time.sleep(WATCH_SECONDS)
                for number in range(self._count):
                    self._watch(number)
        finally:
            self._stop()
            for worker in self._running.values():
                worker.join()

    def _stop(self, *_: object) -> None:
        self._stopping = True
        for worker in self._running.values():
            worker.terminate()

    def _watch(self, number: int) -> None:
        status = self._running[number].exitcode
        if status is not None and not self._stopping:
            log.error("Worker %d has ended with status %d. Starting it again.", number, status)
            time.sleep(RESTART_SECONDS)
            if (failure := _failure(self._start(number))) and not self._stopping:
                log.error("%s", failure)

    def _start(self, number: int) -> Connection:
        reading, writing = multiprocessing.Pipe(duplex=False)
        with writing:
            context = multiprocessing.get_context("fork")
            worker = context.Process(target=self._work, args=(number, writing))
            worker.start()
        self._running[number] = worker
        return reading

    def _work(self, number: int, report: Connection) -> None:
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_DFL)
        os.close(self._lifeline[1])
        threading.Thread(target=self._follow_parent, daemon=True).start()
        for door in self._doors:
            assert door.siblings is not None
            door.siblings.number = number
        try:
            process.run(self._playhall, self._doors, lambda _: report.send(""))
        except Failure as failure:
            report.send(str(failure))
            sys.exit(1)

    def _follow_parent(self) -> None:
        os.read(self._lifeline[0], 1)
        os.kill(os.getpid(), signal.SIGTERM)


def _failure(report: Connection) -> str:
    """Waits until a worker is ready, or says why it will not be."""
    with report:
        try:
            return str(report.recv())
        except EOFError:
            return "A worker ended before it was ready."
