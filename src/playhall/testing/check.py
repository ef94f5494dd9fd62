"""Plays generated matches until one shows a bug, and then cuts that match down."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import hypothesis
import msgspec
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Flaky, HypothesisException
from msgspec import Struct

from playhall.engine import bugs
from playhall.engine.frame import encode_frame
from playhall.engine.schema import game_schema
from playhall.game import Game, Refused
from playhall.testing.chance import MOST_STEPS, Chance
from playhall.testing.script import Script
from playhall.testing.seating import BrokenRule, read_rules
from playhall.testing.strict import StrictTable

HANG_SECONDS = 2.0
"""Processor time that one input may take."""
SHORTENING = 0.6
"""The time for shortening, as a share of the time for searching."""
SHORTER_MATCHES = 100
_CALLERS_OF_RULES = ("playhall.testing.table", "playhall.testing.strict", "playhall.engine.match")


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


def check(game: type[Game], matches: int = 500, seconds: float = 5, seed: int = 0) -> Report:
    """Plays until it has that many matches, the time is up, or it has found a bug."""
    game_schema(read_rules(game))
    return _Checker(game, seed).run(matches, seconds)


class _Checker:
    def __init__(self, game: type[Game], seed: int) -> None:
        self._chance = Chance(read_rules(game))
        self._seed = seed
        self._report = Report()
        self._script: Script | None = None
        self._table: StrictTable[Any] | None = None

    def run(self, matches: int, seconds: float) -> Report:
        report = self._report
        try:
            with _watchdog(self._progress):
                self._explore(matches, MOST_STEPS, time.monotonic() + seconds)
                deadline = time.monotonic() + seconds * SHORTENING
                # A cut in a match upsets all its later moves, so shorter matches are played too.
                while (found := self._cut(deadline)) and found.signature and found.script.steps:
                    self._explore(SHORTER_MATCHES, len(found.script.steps) - 1, deadline)
                    if report.finding is found:
                        break
        except _Hang as hang:
            assert self._script is not None
            detail = f"It has been at this for {HANG_SECONDS:g} s: {bugs.locate(hang)}"
            hung = Finding("The game never returns", detail, self._script)
            report.finding = report.finding or hung
        return report

    def _explore(self, matches: int, steps: int, deadline: float) -> None:
        """Stops at the first match that changes the finding."""
        known = self._report.finding

        @hypothesis.seed(self._seed)
        @hypothesis.settings(
            max_examples=matches,
            database=None,
            deadline=None,
            phases=(Phase.generate,),
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @hypothesis.given(st.data())
        def play(data: st.DataObject) -> None:
            self._play(data, steps, deadline)
            if self._report.finding is not known or time.monotonic() > deadline:
                raise _Stop

        # Rules that do not repeat upset Hypothesis as well, and `_repeat` reports them.
        with suppress(_Stop, Flaky):
            play()

    def _progress(self) -> object:
        return self._script and (id(self._script), self._table and self._table.seating.inputs)

    def _play(self, data: st.DataObject, steps: int, deadline: float) -> None:
        report = self._report
        self._script = script = self._chance.setup(data.draw)

        def enough() -> bool:
            return len(script.steps) >= steps or time.monotonic() > deadline

        try:
            try:
                self._table = table = script.open()
            except Refused:
                return
            self._chance.play(data.draw, script, table, enough)
        except HypothesisException:
            raise
        except Exception as error:
            self._consider(_describe(error, script))
        if report.finding is None:
            report.matches += 1
            report.finished += table.room.series.matches > 0
            report.steps += len(script.steps)
            report.accepted.update(step.args[1] for step in script.steps if step.method == "act")
            if (report.matches < 4 or report.matches % 10 == 0) and time.monotonic() < deadline:
                self._repeat(script, encode_frame(table.state))

    def _consider(self, found: Finding) -> None:
        """Keeps the shortest way to the first bug."""
        best = self._report.finding
        if best is None or (
            found.signature == best.signature and found.script.size() < best.script.size()
        ):
            self._report.finding = found

    def _repeat(self, script: Script, state: bytes) -> None:
        self._script = None
        if script.outcome() != state:
            detail = (
                "The same inputs gave another state the second time. Use `ctx.random` and "
                "`ctx.now` in place of `random` and `time`, and change nothing outside `self`, "
                "such as a module's list."
            )
            self._report.finding = Finding("The rules do not repeat", detail, script, None, False)

    def _replay(self, script: Script) -> Finding | None:
        self._script = taken = msgspec.structs.replace(script, steps=[])
        try:
            try:
                self._table = table = taken.open()
            except Refused:
                return None
            for step in script.steps:
                taken.steps.append(step)
                if step.run(table) is False:
                    taken.steps.pop()
        except Exception as error:
            return _describe(error, taken)
        return None

    def _cut(self, deadline: float) -> Finding | None:
        """Leaves out all that the finding can do without."""
        best = None
        while (found := self._report.finding) is not best and found and found.signature:
            best = found
            for script in found.script.simpler():
                if self._report.finding is not best or time.monotonic() > deadline:
                    break
                if outcome := self._replay(script):
                    self._consider(outcome)
        return self._report.finding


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

    def look(number: int, frame: FrameType | None) -> None:
        nonlocal last
        callers = {each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame)}
        if last and progress() == last and not callers.isdisjoint(_CALLERS_OF_RULES):
            raise _Hang
        last = progress()

    before = signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
