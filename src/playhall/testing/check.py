"""Plays generated matches until one shows a bug, and then cuts that match down."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import hypothesis
import msgspec
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Flaky, HypothesisException, Unsatisfiable
from msgspec import Struct

from playhall.engine import bugs
from playhall.engine.schema import game_schema
from playhall.game import Game, Refused
from playhall.testing.chance import Chance
from playhall.testing.script import Script
from playhall.testing.seating import BrokenRule, read_rules
from playhall.testing.strict import StrictTable

HANG_SECONDS = 2.0
"""Processor time that one input may take."""
SHRINKING = 0.3
"""The time for each of the two ways of shortening, as a share of the time for searching."""


class Finding(Struct):
    title: str
    detail: str
    script: Script
    signature: tuple[str, str | None] | None = None
    """The same for two failures that have one cause. None if it cannot be shortened."""
    repeats: bool = True
    """Whether the script fails when it is run as a test."""


class Report(Struct):
    matches: int = 0
    finished: int = 0
    steps: int = 0
    accepted: set[str] = set()
    """The actions that were accepted at least once."""
    finding: Finding | None = None


class _Stop(BaseException):
    """Gets out through the game and Hypothesis, which both catch Exception."""


class _Hang(BaseException):
    pass


class _Found(Exception):
    pass


def check(game: type[Game], matches: int = 500, seconds: float = 5, seed: int = 0) -> Report:
    """Plays until it has that many matches, the time is up, or it has found a bug."""
    game_schema(read_rules(game))
    return _Checker(game, seconds).run(matches, seed)


class _Checker:
    def __init__(self, game: type[Game], seconds: float) -> None:
        self._chance = Chance(read_rules(game))
        self._seconds = seconds
        self._deadline = 0.0
        self._report = Report()
        self._script: Script | None = None
        self._table: StrictTable[Any] | None = None

    def run(self, matches: int, seed: int) -> Report:
        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=matches,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
            verbosity=Verbosity.quiet,
        )
        @hypothesis.given(st.data())
        def explore(data: st.DataObject) -> None:
            self._explore(data)

        self._deadline = time.monotonic() + self._seconds
        try:
            with _watchdog(self._progress):
                with suppress(_Found, _Stop, Flaky, Unsatisfiable):
                    explore()
                self._shorten()
        except _Hang as hang:
            assert self._script is not None
            detail = f"It has been at this for {HANG_SECONDS:g} s: {bugs.locate(hang)}"
            hung = Finding("The game never returns", detail, self._script)
            self._report.finding = self._report.finding or hung
        return self._report

    def _progress(self) -> object:
        table, script = self._table, self._script
        return script and (id(script), len(script.steps), table and table.seating.inputs)

    def _explore(self, data: st.DataObject) -> None:
        report = self._report
        if time.monotonic() > self._deadline and report.matches:
            raise _Stop
        self._script = script = self._chance.setup(data.draw)
        try:
            try:
                self._table = table = script.open()
            except Refused:
                hypothesis.reject()
            self._chance.play(data.draw, script, table)
        except HypothesisException:
            raise
        except Exception as error:
            if report.finding is None:
                self._deadline = time.monotonic() + self._seconds * SHRINKING
                report.matches += 1
            if self._consider(_describe(error, script)):
                raise _Found from None
            return
        if report.finding is None:
            report.matches += 1
            report.finished += table.room.series.matches > 0
            report.steps += len(script.steps)
            report.accepted.update(step.args[1] for step in script.steps if step.method == "act")
            if report.matches % 8 == 1:
                self._repeat(script, table)

    def _consider(self, found: Finding) -> bool:
        """Keeps the shortest way to the first bug. Says whether this is that bug."""
        best = self._report.finding
        if best is not None and found.signature != best.signature:
            return False
        if best is None or found.script.size() < best.script.size():
            self._report.finding = found
        return True

    def _repeat(self, script: Script, table: StrictTable[Any]) -> None:
        if not isinstance(again := self._replay(script), Finding) and again == table.seating.saved:
            return
        detail = (
            "The same inputs gave another state the second time. Use `ctx.random` and `ctx.now` "
            "in place of `random` and `time`, and change nothing outside `self`, such as a "
            "module's list."
        )
        self._report.finding = Finding("The rules do not repeat", detail, script, None, False)
        raise _Stop

    def _replay(self, script: Script) -> Finding | bytes:
        """The bug that the script shows, or else its last snapshot."""
        self._script = taken = msgspec.structs.replace(script, steps=[])
        try:
            try:
                self._table = table = taken.open()
            except Refused:
                return b""
            for step in script.steps:
                taken.steps.append(step)
                if step.run(table) is False:
                    taken.steps.pop()
        except Exception as error:
            return _describe(error, taken)
        return table.seating.saved

    def _shorten(self) -> None:
        """Hypothesis shrinks its choices, but a cut in them changes all the moves that follow."""
        deadline = time.process_time() + self._seconds * SHRINKING
        best = None
        while (found := self._report.finding) is not best and found and found.signature:
            best = found
            for script in found.script.simpler():
                if time.process_time() > deadline:
                    return
                if isinstance(outcome := self._replay(script), Finding):
                    self._consider(outcome)
                if self._report.finding is not best:
                    break


def _describe(error: Exception, script: Script) -> Finding:
    if isinstance(error, BrokenRule):
        return Finding(error.rule, error.detail, script, (error.rule, None))
    where, detail = bugs.locate(error), bugs.describe(error)
    calls = {step.name for step in traceback.extract_tb(error.__traceback__)}
    title = "The game crashes"
    if "emit" in calls and "to_json" in calls:
        title = "An event cannot be sent"
    elif "to_json" in calls or (where is None and calls & {"_send", "update"}):
        title = "A view cannot be sent"
    elif where is None and calls & {"_apply", "_check", "_mark"}:
        title = "The state cannot be stored"
    return Finding(title, detail, script, (type(error).__name__, where))


@contextmanager
def _watchdog(progress: Callable[[], object]) -> Iterator[None]:
    """Interrupts an endless loop. It counts processor time, so a busy machine does not trip it."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    last: object = None

    def look(number: int, frame: object) -> None:
        nonlocal last
        if last is not None and progress() == last:
            raise _Hang
        last = progress()

    before = signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
