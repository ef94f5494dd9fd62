"""Outcomes as Markdown tables."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence

from bench.work import Outcome, Target


def markdown(outcome: Outcome) -> str:
    peers = sorted(outcome.samples, key=lambda peer: peer != "playhall")
    figures = dict.fromkeys(f for peer in peers for each in outcome.samples[peer] for f in each)
    rows = [[f, *(_spread(outcome.values(peer, f)) for peer in peers)] for f in figures]
    verdicts = [
        [describe(target), _unit(target, value), _bound(target), _verdict(target, value)]
        for target in outcome.targets
        if (value := outcome.reached(target)) is not None
    ]
    notes = [
        f"- {note} ({times} round{'s' * (times > 1)})."
        for note, times in Counter(outcome.notes).items()
    ]
    parts = [
        f"### {outcome.work}: {outcome.title}",
        _table(["", *peers], rows),
        _table(["", "Measured", "Target", ""], verdicts),
        "\n".join(notes),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"


def describe(target: Target) -> str:
    return f"{target.figure}, {target.of} / {target.over}" if target.over else target.figure


def meets(target: Target, value: float) -> bool:
    too_low = target.least is not None and value < target.least
    return not too_low and (target.most is None or value <= target.most)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _spread(values: Sequence[float]) -> str:
    if not values:
        return ""
    low, middle, high = map(number, (min(values), statistics.median(values), max(values)))
    return middle if low == high else f"{middle} ({low}–{high})"


def _unit(target: Target, value: float) -> str:
    return f"{value:.2f}x" if target.over else number(value)


def _bound(target: Target) -> str:
    if target.least is not None:
        return f"at least {_unit(target, target.least)}"
    return "" if target.most is None else f"at most {_unit(target, target.most)}"


def _verdict(target: Target, value: float) -> str:
    return "met" if meets(target, value) else "**missed**"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [head, ["---"] * len(head), *rows]]
    return "\n".join(lines) if len(lines) > 2 else ""
