"""A work: what is measured, on which peers, against which targets."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from traceback import format_exc

from msgspec import Struct

from bench.process import Failed
from bench.trial import Plan, Sample, Trial


class Target(Struct, frozen=True):
    """A bound on a figure of `of`: on its ratio to that of `over`, or else on itself."""

    figure: str
    over: str | None = None
    least: float | None = None
    most: float | None = None
    of: str = "playhall"


class Work(Struct, frozen=True):
    name: str
    title: str
    peers: tuple[str, ...]
    measure: Callable[[Trial], Sample]
    targets: tuple[Target, ...]
    once: bool = False
    """Too slow to set up for several rounds."""


class Outcome(Struct):
    work: str
    title: str
    targets: tuple[Target, ...]
    samples: dict[str, list[Sample]] = {}
    """Each peer's rounds."""
    notes: list[str] = []
    failed: bool = False

    def values(self, peer: str, figure: str) -> list[float]:
        return [sample[figure] for sample in self.samples.get(peer, []) if figure in sample]

    def reached(self, target: Target) -> float | None:
        """The median, or ratio of medians, that the target bounds, if it was measured."""
        ours = self.values(target.of, target.figure)
        theirs = self.values(target.over, target.figure) if target.over else [1.0]
        if not ours or not theirs or statistics.median(theirs) <= 0:
            return None
        return statistics.median(ours) / statistics.median(theirs)


def run(work: Work, peers: Sequence[str], rounds: int, plan: Plan, scratch: Path) -> Outcome:
    """Gives each peer a fresh server in each round, in an order that rotates."""
    outcome = Outcome(work.name, work.title, work.targets)
    for number in range(1 if work.once else rounds):
        shift = number % len(peers)
        for peer in [*peers[shift:], *peers[:shift]]:
            print(f"{work.name}: {peer}, round {number + 1}", file=sys.stderr)
            with (
                tempfile.TemporaryDirectory(dir=scratch) as folder,
                Trial(plan, peer, Path(folder), outcome.samples) as trial,
            ):
                try:
                    sample = work.measure(trial)
                    outcome.samples.setdefault(peer, []).append(sample)
                except Exception as error:  # One bad round must not cost a long run.
                    told = str(error) if isinstance(error, Failed) else repr(error)
                    print(told if isinstance(error, Failed) else format_exc(), file=sys.stderr)
                    trial.notes.append(f"FAILED. {told.splitlines()[0].rstrip('.')}")
                    outcome.failed = True
            outcome.notes += [f"{peer}: {note}" for note in dict.fromkeys(trial.notes)]
    return outcome
