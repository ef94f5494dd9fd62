"""A soak's samples, and what they show."""

from collections.abc import Sequence
from statistics import fmean, linear_regression

from msgspec import Struct

HELD = ("links", "players", "seats", "rooms", "queued", "timers", "backlog")
TRANSIENT = ("rooms", "seats", "records", "deliveries")
LEVELLING_SECONDS = 300
"""A shorter run is still filling up at its end."""
MEMORY_GROWTH = 0.02
STORE_GROWTH = 1.25
SPARE_TASKS = 2
WAL_MIB = 64


class Sample(Struct):
    seconds: float
    metrics: dict[str, float]
    """Summed over labels, and without their prefix."""
    store: float
    """Bytes in pages that are in use."""
    wal: float

    @property
    def rss(self) -> float:
        return self.metrics["resident_memory_bytes"] / 2**20


class Finding(Struct):
    claim: str
    holds: bool | None
    """None if the run was too short to tell."""
    evidence: str

    def __str__(self) -> str:
        verdict = {True: "yes", False: "NO", None: "too short to tell"}[self.holds]
        return f"{self.claim}: {verdict}. {self.evidence}"


def _quarters(busy: Sequence[Sample]) -> tuple[Sequence[Sample], Sequence[Sample]]:
    """The third and the fourth."""
    half, last = len(busy) // 2, len(busy) * 3 // 4
    return busy[half : last + 1], busy[last:]


def _if_long(busy: Sequence[Sample], holds: bool) -> bool | None:
    return holds if busy[-1].seconds >= LEVELLING_SECONDS * 0.9 else None


def memory(busy: Sequence[Sample]) -> Finding:
    third, fourth = (fmean(sample.rss for sample in part) for part in _quarters(busy))
    level = fourth <= third * (1 + MEMORY_GROWTH)
    evidence = f"{third:.1f} MiB in the third quarter, {fourth:.1f} MiB in the fourth."
    return Finding("Memory levelled off", _if_long(busy, level), evidence)


def leftovers(first: Sample, last: Sample) -> dict[str, float]:
    left = {name: last.metrics[name] for name in HELD if last.metrics[name]}
    for name in ("tasks", "open_fds"):
        # The store's readers open their files on first use.
        spare = SPARE_TASKS if name == "tasks" else 16
        if (more := last.metrics[name] - first.metrics[name]) > spare:
            left[name] = more
    return left


def leaks(first: Sample, last: Sample) -> Finding:
    left = leftovers(first, last)
    evidence = "".join(f"{count:.0f} {name} left. " for name, count in left.items())
    for name in ("tasks", "open_fds", "memory_blocks"):
        evidence += f"{name}: {first.metrics[name]:,.0f} before, {last.metrics[name]:,.0f} after. "
    return Finding("Nothing was left once all had gone", not left, evidence.strip())


def kept(rows: dict[str, int], guests: int) -> Finding:
    strays = {table: rows[table] for table in TRANSIENT if rows[table]}
    holds = not strays and rows["players"] == rows["tokens"] == guests
    listing = ", ".join(f"{table} {count:,}" for table, count in rows.items())
    return Finding(
        "The store holds only what is kept", holds, f"{guests:,} guests. Rows: {listing}."
    )


def growth(busy: Sequence[Sample]) -> Finding:
    def per_match(part: Sequence[Sample]) -> float:
        # A fitted line, since each checkpoint takes megabytes off at once.
        matches = [sample.metrics["matches_total"] for sample in part]
        sizes = [sample.store for sample in part]
        return linear_regression(matches, sizes).slope if matches[-1] > matches[0] else 0

    third, fourth = map(per_match, _quarters(busy))
    wal = max(sample.wal for sample in busy) / 2**20
    return Finding(
        "The store grew in step with the matches",
        _if_long(busy, fourth <= third * STORE_GROWTH and wal <= WAL_MIB),
        f"{third:,.0f} B a match in the third quarter, {fourth:,.0f} B in the fourth. "
        f"The write-ahead log reached {wal:.1f} MiB.",
    )
