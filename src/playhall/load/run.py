"""A run from start to end: asks the server about the game, shows progress, and reports."""

import sys
import time

import aiohttp
import msgspec

from playhall.engine.schema import Schema
from playhall.load.crowd import Crowd
from playhall.load.tally import Latencies, Tally
from playhall.protocol.records import GameInfo
from playhall.protocol.text import defuse

FILLING_SECONDS = 120
SATURATED = 0.85


async def look_up(url: str, name: str) -> tuple[GameInfo, Schema]:
    """Raises LookupError, with a message for the user."""
    try:
        timeout = aiohttp.ClientTimeout(15)
        async with aiohttp.ClientSession(raise_for_status=True, timeout=timeout) as session:
            async with session.get(f"{url}/api/games") as response:
                listed = msgspec.json.decode(await response.read(), type=list[GameInfo])
            games = {game.name: game for game in listed}
            if name not in games:
                raise LookupError(f"There is no game {name!r} there. There is: {', '.join(games)}.")
            async with session.get(f"{url}/api/games/{name}/schema") as response:
                return games[name], await response.json()
    except aiohttp.ClientSSLError as error:
        raise LookupError(f"The certificate of {url} is not trusted: {error.os_error}") from None
    except (aiohttp.ClientError, TimeoutError, msgspec.DecodeError):
        raise LookupError(f"No Playhall server answers at {url}.") from None


class Run:
    """The measured time starts once every room has started or failed."""

    def __init__(self, crowd: Crowd, seconds: float) -> None:
        self._crowd = crowd
        self._seconds = seconds
        self._began = self._now = time.monotonic()
        self._cpu_began = self._cpu = time.process_time()
        self._filling = True
        self._show_at = self._now + 1
        self._live = sys.stderr.isatty()

    def done(self) -> bool:
        self._now, self._cpu, tally = time.monotonic(), time.process_time(), self._crowd.tally
        if self._filling and (not self._crowd.unseated or self._elapsed > FILLING_SECONDS):
            self._filling, self._began, self._cpu_began = False, self._now, self._cpu
            tally.moves, tally.updates, tally.matches = Latencies(), 0, 0
            tally.refusals.clear()
        if self._now >= self._show_at:
            self._show_at = self._now + (0.5 if self._live else 5)
            line = self._progress(tally)
            print(f"\r{line}\x1b[K" if self._live else f"{line}\n", end="", file=sys.stderr)
        return not self._filling and self._elapsed >= self._seconds

    @property
    def _elapsed(self) -> float:
        return self._now - self._began

    def _progress(self, tally: Tally) -> str:
        if self._filling:
            return f"Seating: {tally.playing:,} playing, {self._crowd.unseated:,} rooms to go"
        return (
            f"{self._elapsed:.0f}/{self._seconds:g} s  {tally.playing:,} playing  "
            f"{tally.moves.count:,} moves  p99 {tally.moves.milliseconds(99):.1f} ms  "
            f"{tally.refusals.total():,} refused"
        )

    def report(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        tally, seconds = self._crowd.tally, max(self._elapsed, 1e-3)
        rows = [
            ("Time", f"{seconds:.1f} s"),
            ("Moves", f"{tally.moves.count:,} accepted, {tally.moves.count / seconds:,.0f}/s"),
            ("Updates", f"{tally.updates:,} received, {tally.updates / seconds:,.0f}/s"),
            ("Matches", f"{tally.matches:,} finished"),
            ("Move to ack", _percentiles(tally.moves)),
            ("Connecting", _percentiles(tally.connecting)),
            ("Dropped links", f"{tally.drops:,}"),
            ("Refusals", f"{tally.refusals.total():,}"),
            *((f"  {c}", f"{n:,}: {tally.examples[c]}") for c, n in tally.refusals.most_common()),
            *(("Failures", f"{n:,}: {why}") for why, n in tally.failures.most_common(10)),
        ]
        for name, text in rows:
            print(defuse(f"{name:<16}{text}"))
        if (self._cpu - self._cpu_began) / seconds > SATURATED and seconds > 1:
            print("These clients used a whole core, so the times are partly theirs. Run several.")


def _percentiles(latencies: Latencies) -> str:
    marks = {"p50": 50, "p90": 90, "p99": 99, "max": 100}
    shown = (f"{name} {latencies.milliseconds(mark):.1f} ms" for name, mark in marks.items())
    return "  ".join(shown) if latencies.count else "none"
