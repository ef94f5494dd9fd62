"""The tables. Times are Unix times."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)
from sqlalchemy.types import TypeEngine

REVISION = "0001"
"""The newest migration. A store that is there already opens without importing Alembic."""

metadata = MetaData()


def _key(name: str, kind: type[TypeEngine[Any]]) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: type[TypeEngine[Any]]) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _serial() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _sparse(name: str, present: str, *others: str, unique: bool = False) -> Index:
    """An index of only those rows that have a value in the column `present`."""
    where = text(f"{present} IS NOT NULL")
    return Index(name, *others, present, unique=unique, sqlite_where=where, postgresql_where=where)


# A node may write while its epoch is the one here. `expires` is null once it owns nothing.
nodes = Table(
    "nodes",
    metadata,
    _key("id", Text),
    _required("epoch", BigInteger),
    Column("expires", Double),
)

# One row for each commit, until a checkpoint has folded it into the tables below.
records = Table(
    "records",
    metadata,
    _key("node", Text),
    _key("epoch", BigInteger),
    _key("seq", BigInteger),
    Column("results", LargeBinary),
    _required("saves", LargeBinary),
)

# Live rooms, as of their last checkpoint. One without a node waits to be adopted.
rooms = Table(
    "rooms",
    metadata,
    _key("id", BigInteger),
    _required("code", Text),
    _required("game", Text),
    Column("node", Text),
    Column("head", LargeBinary),
    Column("snapshot", LargeBinary),
    Index("rooms_code", "code", unique=True),
    Index("rooms_node", "node"),
)

seats = Table(
    "seats",
    metadata,
    _key("player", Text),
    Column("room", BigInteger),
    Index("seats_room", "room"),
    sqlite_with_rowid=False,
)

# A room's snapshots of matches `first` to `last`, from the records that began at `seq`.
chunks = Table(
    "chunks",
    metadata,
    _serial(),
    _required("room", BigInteger),
    _required("node", Text),
    _required("epoch", BigInteger),
    _required("seq", BigInteger),
    _required("first", BigInteger),
    _required("last", BigInteger),
    _required("stored", Double),
    _required("frames", LargeBinary),
    Index("chunks_room", "room", "seq", "epoch", "node", unique=True),
    Index("chunks_stored", "stored"),
)

# A room's results up to match `last`. A result is counted when it enters this table.
matches = Table(
    "matches",
    metadata,
    _key("room", BigInteger),
    _key("last", BigInteger),
    _required("results", LargeBinary),
)

# The matches of one game that a player finished between two times.
plays = Table(
    "plays",
    metadata,
    _serial(),
    _required("player", Text),
    _required("game", Text),
    _required("earliest", Double),
    _required("latest", Double),
    _required("matches", LargeBinary),
    Index("plays_player", "player", "game", "latest"),
)

tallies = Table(
    "tallies",
    metadata,
    _key("player", Text),
    _key("game", Text),
    _required("wins", BigInteger),
    _required("losses", BigInteger),
    _required("draws", BigInteger),
    Column("best", Double),
    _sparse("tallies_best", "best", "game"),
    sqlite_with_rowid=False,
)

# Wins, losses and draws here are those of ranked matches alone.
ratings = Table(
    "ratings",
    metadata,
    _key("player", Text),
    _key("game", Text),
    _required("mu", Double),
    _required("sigma", Double),
    _required("wins", BigInteger),
    _required("losses", BigInteger),
    _required("draws", BigInteger),
    Index("ratings_mu", "game", "mu"),
    sqlite_with_rowid=False,
)

rating_changes = Table(
    "rating_changes",
    metadata,
    _key("room", BigInteger),
    _key("number", BigInteger),
    _key("player", Text),
    _required("game", Text),
    _required("ended", Double),
    _required("previous", Double),
    _required("rating", Double),
    Index("rating_changes_player", "player", "game", "ended"),
    sqlite_with_rowid=False,
)

# `username` is the name as it is compared; `external` is the id in the host application.
players = Table(
    "players",
    metadata,
    _key("id", Text),
    _required("name", Text),
    _required("created", Double),
    Column("username", Text),
    Column("registered", Double),
    Column("password", Text),
    Column("external", Text),
    _sparse("players_username", "username", unique=True),
    _sparse("players_registered", "registered"),
    _sparse("players_external", "external", unique=True),
    sqlite_with_rowid=False,
)

tokens = Table(
    "tokens",
    metadata,
    _key("hash", LargeBinary),
    _required("player", Text),
    _required("used", Double),
    Index("tokens_player", "player"),
    Index("tokens_used", "used"),
    sqlite_with_rowid=False,
)

# `kind` is "flag", "mute" or "ban". Without an `until`, it lasts until it is lifted.
sanctions = Table(
    "sanctions",
    metadata,
    _key("player", Text),
    _key("kind", Text),
    _required("reason", Text),
    _required("since", Double),
    Column("until", Double),
    Index("sanctions_kind", "kind"),
    sqlite_with_rowid=False,
)

# Results that the host application's `on_result` has not taken yet.
deliveries = Table(
    "deliveries",
    metadata,
    _key("room", BigInteger),
    _key("number", BigInteger),
    Column("node", Text),
    _required("due", Double),
    _required("attempts", Integer),
    _required("result", LargeBinary),
    Index("deliveries_due", "due"),
)
