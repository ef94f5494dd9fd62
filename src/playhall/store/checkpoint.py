"""A checkpoint: a run of one node's records, folded into a few rows for each room.

It is folded a few rooms at a time, and its records are deleted last. After a crash the same
records are folded again, which is harmless: heads are overwritten, a chunk is keyed by the run's
first record and so replaces itself, and a result that is in `matches` is not counted again.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from msgspec import Struct
from sqlalchemy import case, delete, exists, func, select, update

from playhall.store import codec, leases, tally
from playhall.store.batch import Finished, Save
from playhall.store.leases import EPOCH, NODE, Lease
from playhall.store.link import Link
from playhall.store.players import insert_theirs
from playhall.store.schema import chunks, matches, plays, records, rooms, tallies
from playhall.store.statement import Now, Statement, given, insert_given, value

_STEP_BYTES = 128 << 10
_STEP_ROOMS = 8, 32
"""A commit may have to wait for one step. It takes about so many bytes, in so many rooms."""

_SEQ = value("start", records.c.seq)
_IDS = select(given(rooms.c.id))

_heads = given(rooms.c.id, rooms.c.head, rooms.c.snapshot)
_HEADS = Statement(
    update(rooms)
    .where(rooms.c.id == _heads.c.column1)
    .values(
        head=func.coalesce(_heads.c.column2, rooms.c.head),
        snapshot=func.coalesce(_heads.c.column3, rooms.c.snapshot),
    )
)
_chunks = insert_given(
    chunks, "room first last frames", node=NODE, epoch=EPOCH, seq=_SEQ, stored=Now()
)
_CHUNKS = Statement(
    _chunks.on_conflict_do_update(
        index_elements=["room", "seq", "epoch", "node"],
        set_={name: _chunks.excluded[name] for name in ("first", "last", "frames")},
    )
)
_MATCHES = Statement(insert_given(matches, "room last results").on_conflict_do_nothing())
_PLAYS = Statement(insert_theirs(plays, "player game earliest latest matches"))
_tallies = insert_theirs(tallies, "player game wins losses draws best")
_new = _tallies.excluded
_TALLIES = Statement(
    _tallies.on_conflict_do_update(
        index_elements=["player", "game"],
        set_={
            **{name: tallies.c[name] + _new[name] for name in ("wins", "losses", "draws")},
            "best": case(
                (_new.best > tallies.c.best, _new.best),
                else_=func.coalesce(tallies.c.best, _new.best),
            ),
        },
    )
)
_asked = given(matches.c.room)
_COUNTED = Statement(
    select(
        _asked.c.column1,
        select(func.max(matches.c.last))
        .where(matches.c.room == _asked.c.column1)
        .scalar_subquery(),
    )
)
_DROP_UNFINISHED = Statement(
    delete(chunks).where(
        chunks.c.room.in_(_IDS),
        ~exists().where(matches.c.room == chunks.c.room, matches.c.last >= chunks.c.first),
    )
)
_DROP_RECORDS = Statement(
    delete(records).where(
        records.c.node == NODE,
        records.c.epoch == EPOCH,
        records.c.seq <= value("end", records.c.seq),
    )
)
_LEFTOVERS = Statement(
    select(records.c.epoch, records.c.seq, records.c.saves, records.c.results)
    .where(records.c.node == NODE)
    .order_by(records.c.epoch, records.c.seq)
)


class _Tail(Struct, gc=False):
    """What one room has saved since its last checkpoint."""

    head: bytes | None = None
    snapshot: bytes | None = None
    frames: dict[int, list[bytes]] = {}
    results: list[bytes] = []
    closed: bool = False


class Checkpoint:
    def __init__(self, author: Lease, first: int, *, replays: bool) -> None:
        self.size = 0
        """Bytes in its records."""
        self.length = 0
        """Its number of records."""
        self._author = author
        self._first = self._last = first
        self._replays = replays
        self._tails: defaultdict[int, _Tail] = defaultdict(_Tail)
        self._rooms = 0
        """How many there were before the first step."""
        self._doubt = False
        """Some of its results may have been counted already."""

    @classmethod
    def leftovers(cls, link: Link, node: str, *, replays: bool) -> Iterable["Checkpoint"]:
        """What the earlier holders of the name `node` did not fold."""
        found: dict[int, Checkpoint] = {}
        for epoch, seq, saves, results in link.all(_LEFTOVERS, owner=node):
            if epoch not in found:
                found[epoch] = cls(Lease(node, epoch), seq, replays=replays)
                found[epoch]._doubt = True
            finished = codec.decode_results(results) if results else []
            found[epoch].add(seq, len(saves), codec.decode_saves(saves), finished, ())
        return found.values()

    def add(
        self, seq: int, size: int, saves: list[Save], results: list[Finished], closed: Iterable[int]
    ) -> None:
        self._last = seq
        self.size += size
        self.length += 1
        tails, replays = self._tails, self._replays
        for room, match, head, snapshot in saves:
            tail = tails[room]
            if head is not None:
                tail.head = head
            if snapshot is not None:
                tail.snapshot = snapshot
                if match in tail.frames:
                    tail.frames[match].append(snapshot)
                elif match and replays:
                    tail.frames[match] = [snapshot]
        for finished in results:
            tails[finished.room].results.append(codec.encode(finished))
        for room in closed:
            tails[room].closed = True

    def step(self, link: Link, lease: Lease) -> bool:
        """Folds a few rooms in one transaction. True once all are folded. Add nothing after it."""
        self._rooms = self._rooms or len(self._tails)
        fewest, most = _STEP_ROOMS
        count = min(max(self._rooms * _STEP_BYTES // (self.size + 1), fewest), most)
        tails = dict(islice(self._tails.items(), count))
        done = len(tails) == len(self._tails)
        author = {"owner": self._author.node, "held": self._author.epoch}
        try:
            with link.transaction():
                leases.hold(link, lease)
                live = [(r, t.head, t.snapshot) for r, t in tails.items() if not t.closed]
                link.run(_HEADS, live)
                frames = [
                    (room, min(tail.frames), max(tail.frames), codec.encode(tail.frames))
                    for room, tail in tails.items()
                    if tail.frames
                ]
                link.run(_CHUNKS, frames, start=self._first, **author)
                results = [codec.decode_result(r) for t in tails.values() for r in t.results]
                _count(link, uncounted(link, results) if self._doubt else results)
                link.run(_DROP_UNFINISHED, [(r,) for r, t in tails.items() if t.closed])
                if done:
                    link.run(_DROP_RECORDS, end=self._last, **author)
        except BaseException:
            self._doubt = True
            raise
        for room in tails:
            del self._tails[room]
        return done


def uncounted(link: Link, results: list[Finished]) -> list[Finished]:
    """Those of `results` that no checkpoint has folded. A room's results are folded in order."""
    counted: dict[int, int | None] = dict(
        link.all(_COUNTED, list({(finished.room,) for finished in results}))
    )
    return [f for f in results if (last := counted[f.room]) is None or f.match > last]


def _count(link: Link, results: list[Finished]) -> None:
    by_room: defaultdict[int, list[Finished]] = defaultdict(list)
    for finished in results:
        by_room[finished.room].append(finished)
        for entrant in finished.entrants:
            if not entrant.bot:
                entrant.name = ""  # Kept in `players` alone, so that it can be erased.
    link.run(_MATCHES, [(room, run[-1].match, codec.encode(run)) for room, run in by_room.items()])
    # Tallies are shared between nodes: one pass in one order cannot deadlock.
    counted = sorted(tally.count(results).items())
    link.run(
        _PLAYS,
        [(*key, min(t.plays)[0], max(t.plays)[0], codec.encode(t.plays)) for key, t in counted],
    )
    link.run(_TALLIES, [(*key, t.wins, t.losses, t.draws, t.best) for key, t in counted])
