"""Replays: the snapshots of a finished match."""

import time

from msgspec import Struct
from sqlalchemy import func, select

from playhall.store import codec, players, results
from playhall.store.batch import Finished
from playhall.store.link import Link
from playhall.store.retention import DAY
from playhall.store.schema import chunks, records
from playhall.store.statement import Holds, Statement, value


class Replay(Struct):
    finished: Finished
    snapshots: list[bytes]
    """Oldest first, and never empty."""


_NUMBER = value("number", chunks.c.first)
_CHUNKS = Statement(
    select(*chunks.c["node", "epoch", "seq", "frames"])
    .where(chunks.c.room == value("room", chunks.c.room))
    .where(chunks.c.first <= _NUMBER, chunks.c.last >= _NUMBER)
    .order_by(chunks.c.id)
)
_UNFOLDED_FROM = Statement(
    select(records.c.node, records.c.epoch, func.min(records.c.seq)).group_by("node", "epoch")
)
_RECORDS = Statement(
    select(*records.c["node", "epoch", "seq", "saves"]).where(
        Holds(records.c.saves, value("mark", records.c.saves)) > 0
    )
)


def is_kept(finished: Finished, replay_days: float) -> bool:
    return replay_days > 0 and finished.ended > time.time() - replay_days * DAY


def load(link: Link, match_id: str, replay_days: float) -> Replay | None:
    """None unless the match has finished and its replay is kept."""
    key = results.match_key(match_id)
    if key is None:
        return None
    room, number = key
    finished = results.folded(link, [key]).get(key)
    if finished is not None:
        # A result is folded with the last of its snapshots.
        stored = link.all(_CHUNKS, room=room, number=number)
        later = []
    else:
        finished = next((f for f in results.recent(link, room) if (f.room, f.match) == key), None)
        if finished is None:
            return None
        # A chunk whose records are still there is part of an unfinished checkpoint.
        unfolded = set(link.all(_UNFOLDED_FROM))
        stored = [c for c in link.all(_CHUNKS, room=room, number=number) if c[:3] not in unfolded]
        later = sorted(link.all(_RECORDS, mark=codec.encode(room)))
    snapshots = [
        snapshot
        for *_, frames in stored
        for snapshot in codec.decode_frames(frames).get(number, ())
    ]
    for *_, saves in later:
        snapshots += [s[3] for s in codec.decode_saves(saves) if s[:2] == key and s[3] is not None]
    if not snapshots or not is_kept(finished, replay_days):
        return None
    accounts = players.by_id(link, (entrant.id for entrant in finished.entrants))
    for entrant in finished.entrants:
        if not entrant.bot:
            entrant.name = accounts[entrant.id].name if entrant.id in accounts else results.FORMER
    return Replay(finished, snapshots)
