"""Finished matches, whether a checkpoint has folded them or they are still in a record."""

import re
from collections.abc import Iterable

from sqlalchemy import select

from playhall.store import codec
from playhall.store.batch import Finished
from playhall.store.checkpoint import uncounted
from playhall.store.link import Link
from playhall.store.schema import matches, records
from playhall.store.statement import Holds, Statement, given, value

Key = tuple[int, int]
"""A room's id and a match's number."""

FORMER = "Former player"

_ID = re.compile(r"([0-9a-f]{1,16})-([0-9]{1,15})")
_RECENT = Statement(
    select(records.c.results).where(Holds(records.c.results, value("mark", records.c.results)) > 0)
)
_asked = given(matches.c.room, matches.c.last)
_FOLDED = Statement(
    select(
        select(matches.c.results)
        .where(matches.c.room == _asked.c.column1, matches.c.last >= _asked.c.column2)
        .order_by(matches.c.last)
        .limit(1)
        .scalar_subquery()
    ).select_from(_asked)
)


def match_key(text: str) -> Key | None:
    found = _ID.fullmatch(text.strip().lower())
    if found is None or int(found[1], 16) >= 2**63:
        return None
    return int(found[1], 16), int(found[2])


def recent(link: Link, mention: str | int) -> list[Finished]:
    """Results that are not folded yet: all that hold the value `mention`, and perhaps others."""
    rows = link.all(_RECENT, mark=codec.encode(mention))
    return uncounted(link, [finished for (run,) in rows for finished in codec.decode_results(run)])


def folded(link: Link, keys: Iterable[Key]) -> dict[Key, Finished]:
    """These matches, and perhaps others. Their human entrants have no names."""
    runs = {run for (run,) in link.all(_FOLDED, list(keys)) if run is not None}
    return {(f.room, f.match): f for run in runs for f in codec.decode_results(run)}
