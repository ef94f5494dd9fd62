"""Retention: old replays, unused tokens, and guests who can never come back."""

from sqlalchemy import delete, exists, select

from playhall.store.link import Link
from playhall.store.schema import chunks, players, rooms, sanctions, tallies, tokens
from playhall.store.statement import MOST, Now, Statement, given, value

DAY = 86400
_ROWS = 200

_CUTOFF = Now() - value("age", tokens.c.used)
_newer = chunks.alias("newer")
_old = chunks.alias("old")
# A room's chunks go together, so that no replay loses its opening.
_OLD_CHUNKS = Statement(
    delete(chunks).where(
        chunks.c.id.in_(
            select(_old.c.id)
            .where(
                _old.c.stored < select(_CUTOFF).scalar_subquery(),
                ~exists().where(rooms.c.id == _old.c.room),
                ~exists().where(_newer.c.room == _old.c.room, _newer.c.stored >= _CUTOFF),
            )
            .order_by(_old.c.stored)
            .limit(MOST)
            .with_for_update(skip_locked=True, of=_old)
        )
    )
)
_stale = tokens.alias("stale")
_OLD_TOKENS = Statement(
    delete(tokens)
    .where(
        tokens.c.hash.in_(
            select(_stale.c.hash)
            .where(_stale.c.used < select(_CUTOFF).scalar_subquery())
            .order_by(_stale.c.used)
            .limit(MOST)
            .with_for_update(skip_locked=True)
        )
    )
    .returning(tokens.c.player)
)
_IDLE_GUESTS = Statement(
    delete(players).where(
        players.c.id.in_(select(given(players.c.id))),
        players.c.username.is_(None),
        players.c.external.is_(None),
        *(
            ~exists().where(table.c.player == players.c.id)
            for table in (tokens, tallies, sanctions)
        ),
    )
)


def sweep(link: Link, replay_days: float, token_days: float) -> bool:
    """Deletes a bounded number of expired rows. True if there may be more."""
    dropped = link.run(_OLD_CHUNKS, age=float(replay_days * DAY), most=_ROWS)
    owners = link.all(_OLD_TOKENS, age=float(token_days * DAY), most=_ROWS)
    link.run(_IDLE_GUESTS, owners)
    return _ROWS in (dropped, len(owners))
