"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "chunks",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("room", sa.BigInteger(), nullable=False),
        sa.Column("node", sa.Text(), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("first", sa.BigInteger(), nullable=False),
        sa.Column("last", sa.BigInteger(), nullable=False),
        sa.Column("stored", sa.Double(), nullable=False),
        sa.Column("frames", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("chunks_room", "chunks", ["room", "seq", "epoch", "node"], unique=True)
    op.create_index("chunks_stored", "chunks", ["stored"])
    op.create_table(
        "deliveries",
        sa.Column("room", sa.BigInteger(), autoincrement=False),
        sa.Column("number", sa.BigInteger(), autoincrement=False),
        sa.Column("node", sa.Text()),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("result", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number"),
    )
    op.create_index("deliveries_due", "deliveries", ["due"])
    op.create_table(
        "matches",
        sa.Column("room", sa.BigInteger(), autoincrement=False),
        sa.Column("last", sa.BigInteger(), autoincrement=False),
        sa.Column("results", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("room", "last"),
    )
    op.create_table(
        "nodes",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("expires", sa.Double()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "players",
        sa.Column("id", sa.Text(), autoincrement=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("username", sa.Text()),
        sa.Column("registered", sa.Double()),
        sa.Column("password", sa.Text()),
        sa.Column("external", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "players_external",
        "players",
        ["external"],
        unique=True,
        sqlite_where=sa.text("external IS NOT NULL"),
        postgresql_where=sa.text("external IS NOT NULL"),
    )
    op.create_index(
        "players_registered",
        "players",
        ["registered"],
        sqlite_where=sa.text("registered IS NOT NULL"),
        postgresql_where=sa.text("registered IS NOT NULL"),
    )
    op.create_index(
        "players_username",
        "players",
        ["username"],
        unique=True,
        sqlite_where=sa.text("username IS NOT NULL"),
        postgresql_where=sa.text("username IS NOT NULL"),
    )
    op.create_table(
        "plays",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("player", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("earliest", sa.Double(), nullable=False),
        sa.Column("latest", sa.Double(), nullable=False),
        sa.Column("matches", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("plays_player", "plays", ["player", "game", "latest"])
    op.create_table(
        "rating_changes",
        sa.Column("room", sa.BigInteger(), autoincrement=False),
        sa.Column("number", sa.BigInteger(), autoincrement=False),
        sa.Column("player", sa.Text(), autoincrement=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("ended", sa.Double(), nullable=False),
        sa.Column("previous", sa.Double(), nullable=False),
        sa.Column("rating", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("room", "number", "player"),
        sqlite_with_rowid=False,
    )
    op.create_index("rating_changes_player", "rating_changes", ["player", "game", "ended"])
    op.create_table(
        "ratings",
        sa.Column("player", sa.Text(), autoincrement=False),
        sa.Column("game", sa.Text(), autoincrement=False),
        sa.Column("mu", sa.Double(), nullable=False),
        sa.Column("sigma", sa.Double(), nullable=False),
        sa.Column("wins", sa.BigInteger(), nullable=False),
        sa.Column("losses", sa.BigInteger(), nullable=False),
        sa.Column("draws", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("player", "game"),
        sqlite_with_rowid=False,
    )
    op.create_index("ratings_mu", "ratings", ["game", "mu"])
    op.create_table(
        "records",
        sa.Column("node", sa.Text(), autoincrement=False),
        sa.Column("epoch", sa.BigInteger(), autoincrement=False),
        sa.Column("seq", sa.BigInteger(), autoincrement=False),
        sa.Column("results", sa.LargeBinary()),
        sa.Column("saves", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("node", "epoch", "seq"),
    )
    op.create_table(
        "rooms",
        sa.Column("id", sa.BigInteger(), autoincrement=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("node", sa.Text()),
        sa.Column("head", sa.LargeBinary()),
        sa.Column("snapshot", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("rooms_code", "rooms", ["code"], unique=True)
    op.create_index("rooms_node", "rooms", ["node"])
    op.create_table(
        "sanctions",
        sa.Column("player", sa.Text(), autoincrement=False),
        sa.Column("kind", sa.Text(), autoincrement=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("until", sa.Double()),
        sa.PrimaryKeyConstraint("player", "kind"),
        sqlite_with_rowid=False,
    )
    op.create_index("sanctions_kind", "sanctions", ["kind"])
    op.create_table(
        "seats",
        sa.Column("player", sa.Text(), autoincrement=False),
        sa.Column("room", sa.BigInteger()),
        sa.PrimaryKeyConstraint("player"),
        sqlite_with_rowid=False,
    )
    op.create_index("seats_room", "seats", ["room"])
    op.create_table(
        "tallies",
        sa.Column("player", sa.Text(), autoincrement=False),
        sa.Column("game", sa.Text(), autoincrement=False),
        sa.Column("wins", sa.BigInteger(), nullable=False),
        sa.Column("losses", sa.BigInteger(), nullable=False),
        sa.Column("draws", sa.BigInteger(), nullable=False),
        sa.Column("best", sa.Double()),
        sa.PrimaryKeyConstraint("player", "game"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "tallies_best",
        "tallies",
        ["game", "best"],
        sqlite_where=sa.text("best IS NOT NULL"),
        postgresql_where=sa.text("best IS NOT NULL"),
    )
    op.create_table(
        "tokens",
        sa.Column("hash", sa.LargeBinary(), autoincrement=False),
        sa.Column("player", sa.Text(), nullable=False),
        sa.Column("used", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("hash"),
        sqlite_with_rowid=False,
    )
    op.create_index("tokens_player", "tokens", ["player"])
    op.create_index("tokens_used", "tokens", ["used"])
    if op.get_bind().dialect.name == "postgresql":
        # Records live for seconds, so compressing them is wasted work.
        op.execute("ALTER TABLE records ALTER saves SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE records ALTER results SET STORAGE EXTERNAL")
