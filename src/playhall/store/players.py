"""Players, and the tokens by which they come back."""

import secrets
from collections.abc import Iterable

from msgspec import Struct
from sqlalchemy import Table, and_, delete, exists, func, or_, select, update
from sqlalchemy.dialects.postgresql import Insert, insert

from playhall.protocol.events import Person
from playhall.store.batch import NewGuest
from playhall.store.link import Link
from playhall.store.schema import (
    players,
    plays,
    rating_changes,
    ratings,
    sanctions,
    tallies,
    tokens,
)
from playhall.store.statement import MOST, Now, Statement, given, insert_given, value


class Account(Struct, frozen=True):
    id: str
    name: str
    created: float
    username: str | None
    """The name as it is compared, if it is registered."""
    registered: float | None
    password: str | None
    """An argon2 hash."""
    external: str | None
    """The player's id in the host application."""

    @property
    def person(self) -> Person:
        return Person(self.id, self.name, self.username is not None or self.external is not None)


_ID = value("player", players.c.id)
_NAME = value("new_name", players.c.name)
_USERNAME = value("key", players.c.username)

_ADD = Statement(insert_given(players, "id name", created=Now()).on_conflict_do_nothing())
_ADD_TOKENS = Statement(insert_given(tokens, "hash player", used=Now()).on_conflict_do_nothing())
_HASHES = tokens.c.hash.in_(select(given(tokens.c.hash)))
_TOUCH = Statement(update(tokens).where(_HASHES).values(used=Now()))
_TOKEN = tokens.c.hash == value("token", tokens.c.hash)
_REVOKE = Statement(update(tokens).where(_TOKEN).values(hash=value("noise", tokens.c.hash)))
_BY_TOKEN = Statement(
    select(Now() - tokens.c.used, players)
    .join_from(tokens, players, players.c.id == tokens.c.player)
    .where(_TOKEN)
)
_BY_ID = Statement(select(players).where(players.c.id.in_(select(given(players.c.id)))))
_BY_USERNAME = Statement(select(players).where(players.c.username == _USERNAME))
_USERNAMES = Statement(
    select(func.max(players.c.registered), func.aggregate_strings(players.c.username, " ")).where(
        players.c.registered > value("since", players.c.registered)
    )
)
_EXTERNAL = value("outside", players.c.external)
_BY_EXTERNAL = Statement(select(players).where(players.c.external == _EXTERNAL))
_ADMIT = Statement(
    insert(players)
    .values(id=_ID, name=_NAME, created=Now(), external=_EXTERNAL)
    .on_conflict_do_update(
        index_elements=["external"],
        index_where=players.c.external.is_not(None),
        set_={"name": _NAME},
    )
    .returning(players)
)
_GUEST = and_(players.c.username.is_(None), players.c.external.is_(None))
_RENAME = Statement(update(players).where(players.c.id == _ID, _GUEST).values(name=_NAME))
_other = players.alias("other")
_REGISTER = Statement(
    update(players)
    .where(players.c.id == _ID, _GUEST, ~exists().where(_other.c.username == _USERNAME))
    .values(
        name=_NAME,
        username=_USERNAME,
        registered=Now(),
        password=value("hashed", players.c.password),
    )
)
_SET_PASSWORD = Statement(
    update(players).where(players.c.id == _ID).values(password=value("hashed", players.c.password))
)
_REVOKE_OTHERS = Statement(delete(tokens).where(tokens.c.player == _ID, ~_TOKEN))
_ERASE = [
    Statement(delete(players).where(players.c.id == _ID)),
    *(
        Statement(delete(table).where(table.c.player == _ID))
        for table in (tokens, ratings, rating_changes, sanctions, plays, tallies)
    ),
]
_SEARCH = Statement(
    select(players)
    .where(
        or_(
            players.c.id == _ID,
            players.c.external == _ID,
            players.c.username == _USERNAME,
            players.c.name == _ID,
        )
    )
    .order_by(players.c.id != _ID, players.c.username.is_(None), players.c.created.desc())
    .limit(MOST)
)
_NEWEST = Statement(select(players).order_by(players.c.created.desc()).limit(MOST))


def insert_theirs(table: Table, names: str) -> Insert:
    """As `insert_given`, without the rows of erased players, whose results may come later."""
    columns = names.split()
    rows = given(*table.c[*columns])
    known = exists().where(players.c.id == rows.c[columns.index("player")])
    return insert(table).from_select(columns, select(*rows.c).where(known))


def add_guests(link: Link, guests: list[NewGuest]) -> None:
    link.run(_ADD, [(guest.id, guest.name) for guest in guests])
    link.run(_ADD_TOKENS, [(guest.token_hash, guest.id) for guest in guests])


def add_token(link: Link, token_hash: bytes, player: str) -> None:
    link.run(_ADD_TOKENS, [(token_hash, player)])


def touch(link: Link, hashes: Iterable[bytes]) -> None:
    """Notes that these tokens are in use."""
    link.run(_TOUCH, [(token_hash,) for token_hash in sorted(hashes)])


def revoke(link: Link, token_hash: bytes) -> None:
    """The row stays under a hash that no token has, so that retention still finds its guest."""
    link.run(_REVOKE, token=token_hash, noise=secrets.token_bytes(32))


def by_token(link: Link, token_hash: bytes) -> tuple[Account, float] | None:
    """The token's player, and the seconds since it was last touched."""
    row = link.one(_BY_TOKEN, token=token_hash)
    return None if row is None else (Account(*row[1:]), row[0])


def by_id(link: Link, ids: Iterable[str]) -> dict[str, Account]:
    return {row[0]: Account(*row) for row in link.all(_BY_ID, [(one,) for one in set(ids)])}


def by_username(link: Link, key: str) -> Account | None:
    row = link.one(_BY_USERNAME, key=key)
    return None if row is None else Account(*row)


def usernames(link: Link, since: float) -> tuple[float, list[str]]:
    """The time of the latest registration after `since`, and the usernames of all of them."""
    ((latest, keys),) = link.all(_USERNAMES, since=since)
    return latest or 0.0, (keys or "").split()


def by_external(link: Link, external: str) -> Account | None:
    row = link.one(_BY_EXTERNAL, outside=external)
    return None if row is None else Account(*row)


def admit(link: Link, external: str, name: str, new_id: str) -> Account:
    """The player whom the host application knows as `external`, made or renamed as needed."""
    return Account(*link.all(_ADMIT, player=new_id, new_name=name, outside=external)[0])


def rename(link: Link, player: str, name: str) -> bool:
    """False unless the player is a guest."""
    return link.run(_RENAME, player=player, new_name=name) > 0


def register(link: Link, player: str, name: str, key: str, hashed: str) -> bool:
    """False if the username `key` is taken, or the player is not a guest."""
    return link.run(_REGISTER, player=player, new_name=name, key=key, hashed=hashed) > 0


def set_password(link: Link, player: str, hashed: str, kept_token: bytes) -> None:
    """Whoever logged in with the old password is logged out."""
    link.run(_SET_PASSWORD, player=player, hashed=hashed)
    link.run(_REVOKE_OTHERS, player=player, token=kept_token)


def erase(link: Link, player: str) -> None:
    """Other players' histories keep the matches, with no name at this seat."""
    for statement in _ERASE:
        link.run(statement, player=player)


def search(link: Link, text: str, key: str, most: int) -> list[Account]:
    """Players whose id, external id or name is `text`, or whose username is `key`."""
    return [Account(*row) for row in link.all(_SEARCH, player=text, key=key, most=most)]


def newest(link: Link, most: int) -> list[Account]:
    return [Account(*row) for row in link.all(_NEWEST, most=most)]
