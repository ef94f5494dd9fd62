"""Flags, mutes and bans."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from sqlalchemy import delete, func, or_, select

from playhall.store.link import Link
from playhall.store.schema import sanctions
from playhall.store.statement import Now, Statement, given, insert_given, value

Kind = Literal["flag", "mute", "ban"]


class Sanction(Struct, frozen=True):
    player: str
    kind: Kind
    reason: str
    until: float | None = None
    """Unix time. Without one, it lasts until it is lifted."""


IN_FORCE = or_(sanctions.c.until.is_(None), sanctions.c.until > Now())

_rows = insert_given(sanctions, "player kind reason until", since=Now())
_IMPOSE = Statement(
    _rows.on_conflict_do_update(
        index_elements=["player", "kind"],
        set_={name: _rows.excluded[name] for name in ("reason", "since", "until")},
    )
)
_KIND = sanctions.c.kind == value("kind", sanctions.c.kind)
_LIFT = Statement(
    delete(sanctions).where(sanctions.c.player == value("player", sanctions.c.player), _KIND)
)
_in_force = select(*sanctions.c["player", "kind", "reason", "until"]).where(IN_FORCE)
_OF = Statement(_in_force.where(sanctions.c.player.in_(select(given(sanctions.c.player)))))
_OF_KIND = Statement(_in_force.where(_KIND).order_by(sanctions.c.since.desc()))
_DIGEST = Statement(
    select(func.count(), func.max(sanctions.c.since)).where(sanctions.c.kind != "flag", IN_FORCE)
)


def impose(link: Link, imposed: Iterable[Sanction]) -> None:
    """A later sanction replaces an earlier one of its kind."""
    latest = {(sanction.player, sanction.kind): sanction for sanction in imposed}
    link.run(_IMPOSE, [(*key, _storable(s.reason), s.until) for key, s in sorted(latest.items())])


def _storable(reason: str) -> str:
    """A game may give any text, and a NUL or a lone surrogate would fail the whole commit."""
    return reason[:500].replace("\0", "").encode(errors="replace").decode()


def lift(link: Link, player: str, kind: Kind) -> bool:
    """False if there was none."""
    return link.run(_LIFT, player=player, kind=kind) > 0


def of(link: Link, players: Iterable[str]) -> list[Sanction]:
    return [Sanction(*row) for row in link.all(_OF, [(player,) for player in players])]


def of_kind(link: Link, kind: Kind) -> list[Sanction]:
    """Newest first."""
    return [Sanction(*row) for row in link.all(_OF_KIND, kind=kind)]


def digest(link: Link) -> object:
    """A small value that changes whenever the mutes and bans in force do."""
    return link.one(_DIGEST)
