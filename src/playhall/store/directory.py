"""The directory: which rooms are live, which node owns each, and where each player sits."""

from collections.abc import Iterable

from msgspec import Struct
from sqlalchemy import delete, exists, func, literal_column, null, select, update

from playhall.store.batch import Batch, NewRoom, StoredRoom
from playhall.store.leases import NODE
from playhall.store.link import Link
from playhall.store.schema import rooms, seats
from playhall.store.statement import Statement, given, insert_given


class Location(Struct, frozen=True):
    room: int
    code: str
    game: str
    node: str | None
    """None while the room waits to be adopted."""


_IDS = select(given(rooms.c.id))
_PLAYERS = select(given(seats.c.player))
_OPEN = Statement(insert_given(rooms, "id code game", node=NODE).on_conflict_do_nothing())
_CODES = Statement(select(rooms.c.id, rooms.c.code).where(rooms.c.id.in_(_IDS)))
_CLOSE = Statement(delete(rooms).where(rooms.c.id.in_(_IDS)))
_VACATE = Statement(delete(seats).where(seats.c.room.in_(_IDS)))

# Names the row that an upsert has met, which Core cannot correlate.
_FOREIGN = exists().where(
    rooms.c.id == literal_column("seats.room"), rooms.c.node.is_distinct_from(NODE)
)
_sit = insert_given(seats, "player room")
_SIT = Statement(
    _sit.on_conflict_do_update(
        index_elements=[seats.c.player], set_={"room": _sit.excluded.room}, where=~_FOREIGN
    )
)
_FORGET = Statement(delete(seats).where(seats.c.player.in_(_PLAYERS), seats.c.room.is_(None)))
_ELSEWHERE = Statement(
    select(seats.c.player)
    .join(rooms, rooms.c.id == seats.c.room)
    .where(seats.c.player.in_(_PLAYERS), rooms.c.node.is_distinct_from(NODE))
)

_located = select(rooms.c.id, rooms.c.code, rooms.c.game, rooms.c.node)
_BY_CODES = Statement(_located.where(rooms.c.code.in_(select(given(rooms.c.code)))))
_BY_PLAYERS = Statement(
    _located.add_columns(seats.c.player)
    .join(seats, seats.c.room == rooms.c.id)
    .where(seats.c.player.in_(_PLAYERS))
)

_stored = select(rooms.c.id, rooms.c.code, rooms.c.game, rooms.c.head, rooms.c.snapshot)
_OWNED = Statement(_stored.where(rooms.c.node == NODE, rooms.c.head.is_not(None)).order_by("id"))
# Hides the index on `node` from SQLite, which would walk all of it for each handful of ids.
_OWNER = func.coalesce(rooms.c.node, literal_column("''"))
_STORED = Statement(_stored.where(rooms.c.id.in_(_IDS), _OWNER == NODE, rooms.c.head.is_not(None)))
_ORPHANS = Statement(select(rooms.c.id, rooms.c.game).where(rooms.c.node.is_(None)).order_by("id"))
_ADOPT = Statement(
    update(rooms)
    .where(
        rooms.c.id.in_(
            select(rooms.c.id)
            .where(rooms.c.id.in_(_IDS), literal_column("''") == _OWNER)
            .with_for_update(skip_locked=True)
        )
    )
    .values(node=NODE)
)
_GIVE_UP = Statement(update(rooms).where(rooms.c.id.in_(_IDS), _OWNER == NODE).values(node=null()))
_DISOWN = Statement(update(rooms).where(rooms.c.node == NODE).values(node=null()))


def write(link: Link, node: str, batch: Batch) -> bool:
    """Applies a batch's rooms and seats. False if a code or a seat was taken on another node."""
    closed = [(room,) for room in batch.closed]
    link.run(_CLOSE, closed)
    opened = sorted(_still_open(batch), key=lambda room: room.code)
    smooth = link.run(_OPEN, [(r.id, r.code, r.game) for r in opened], owner=node) == len(opened)
    if not smooth:
        # A room that lost its code is kept under one that nobody can type.
        link.run(_OPEN, [(r.id, f"{r.code}-{r.id:x}", r.game) for r in opened], owner=node)
    # Seats are shared between nodes: one pass in one order cannot deadlock.
    seated = sorted(batch.seats.items())
    smooth &= link.run(_SIT, seated, owner=node) == len(seated)
    link.run(_FORGET, [(player,) for player, room in seated if room is None])
    link.run(_VACATE, closed)
    return smooth


def lost_codes(link: Link, batch: Batch) -> list[int]:
    wanted = {room.id: room.code for room in _still_open(batch)}
    stored = link.all(_CODES, [(room,) for room in wanted])
    return [room for room, code in stored if code != wanted[room]]


def lost_seats(link: Link, node: str, batch: Batch) -> list[str]:
    wanted = [(player,) for player, room in batch.seats.items() if room is not None]
    return [player for (player,) in link.all(_ELSEWHERE, wanted, owner=node)]


def by_codes(link: Link, codes: Iterable[str]) -> dict[str, Location]:
    return {row[1]: Location(*row) for row in link.all(_BY_CODES, [(code,) for code in codes])}


def by_players(link: Link, players: Iterable[str]) -> dict[str, Location]:
    rows = link.all(_BY_PLAYERS, [(player,) for player in players])
    return {player: Location(*row) for *row, player in rows}


def owned(link: Link, node: str) -> list[StoredRoom]:
    """The node's rooms as of its last checkpoint."""
    return [StoredRoom(*row) for row in link.all(_OWNED, owner=node)]


def orphans(link: Link) -> dict[int, str]:
    """The game of each room that has no owner."""
    return dict(link.all(_ORPHANS))


def adopt(link: Link, node: str, wanted: list[int]) -> list[StoredRoom]:
    """Gives `node` those that have no owner. Doing it again returns the same rooms."""
    ids = [(room,) for room in wanted]
    link.run(_ADOPT, ids, owner=node)
    return [StoredRoom(*row) for row in link.all(_STORED, ids, owner=node)]


def give_up(link: Link, node: str, unwanted: list[int]) -> None:
    link.run(_GIVE_UP, [(room,) for room in unwanted], owner=node)


def disown(link: Link, node: str) -> None:
    """Puts the rooms of a node, whose records are all folded, up for adoption."""
    link.run(_DISOWN, owner=node)


def _still_open(batch: Batch) -> Iterable[NewRoom]:
    closed = set(batch.closed)
    return (room for room in batch.opened if room.id not in closed)
