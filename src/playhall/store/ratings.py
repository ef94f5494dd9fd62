"""Ratings, which change in the transaction that stores a ranked result."""

from collections.abc import Iterable

from sqlalchemy import select

from playhall.lobby.ratings import Skill, outcome, rate
from playhall.protocol.events import RatingChange
from playhall.store.batch import Finished
from playhall.store.link import Link
from playhall.store.players import insert_theirs
from playhall.store.schema import rating_changes, ratings
from playhall.store.statement import Statement, given, value
from playhall.store.tally import people

Changes = dict[tuple[int, int], list[RatingChange]]

EARNED = ratings.c.wins + ratings.c.losses + ratings.c.draws > 0
"""A row is also made for a match that turns out to have no two sides."""

_COLUMNS = "player game mu sigma wins losses draws"
_rows = insert_theirs(ratings, _COLUMNS)
# An upsert that changes nothing both makes the missing rows and locks the others.
_LOCK = Statement(
    _rows.on_conflict_do_update(
        index_elements=["player", "game"], set_={"wins": ratings.c.wins}
    ).returning(*ratings.c)
)
_SAVE = Statement(
    _rows.on_conflict_do_update(
        index_elements=["player", "game"],
        set_={name: _rows.excluded[name] for name in _COLUMNS.split()[2:]},
    )
)
_LOG = Statement(
    insert_theirs(
        rating_changes, "room number player game ended previous rating"
    ).on_conflict_do_nothing()
)
_asked = given(rating_changes.c.room, rating_changes.c.number)
_CHANGES = Statement(
    select(*rating_changes.c["room", "number", "player", "previous", "rating"]).join(
        _asked,
        (rating_changes.c.room == _asked.c.column1) & (rating_changes.c.number == _asked.c.column2),
    )
)
_SKILLS = Statement(
    select(*ratings.c["player", "mu", "sigma"]).where(
        ratings.c.game == value("game", ratings.c.game),
        ratings.c.player.in_(select(given(ratings.c.player))),
    )
)


def apply(link: Link, results: Iterable[Finished]) -> Changes:
    """Rates those of `results` that are ranked, were played out, and had no bot in them."""
    rated = [
        finished
        for finished in results
        if finished.ranked
        and finished.result.reason != "void"
        and not any(entrant.bot for entrant in finished.entrants)
    ]
    # Ratings are shared between nodes: one pass in one order cannot deadlock.
    keys = sorted({(entrant.id, f.game) for f in rated for entrant in f.entrants})
    new = Skill()
    fresh = [(*key, new.mu, new.sigma, 0, 0, 0) for key in keys]
    # An erased player gets no row, and is rated as a newcomer.
    locked = fresh + link.all(_LOCK, fresh)
    skills = {(player, game): Skill(mu, sigma) for player, game, mu, sigma, *_ in locked}
    counts = {
        (row[0], row[1]): dict(zip(("win", "loss", "draw"), row[4:], strict=True)) for row in locked
    }
    changes: Changes = {}
    log = []
    for finished in rated:
        game, match = finished.game, (finished.room, finished.match)
        entrants = {entrant.seat: entrant for entrant in people(finished)}
        before = {seat: skills[entrant.id, game] for seat, entrant in entrants.items()}
        left = [seat for seat, entrant in entrants.items() if entrant.left]
        for seat, skill in rate(finished.result, before, left).items():
            player = entrants[seat].id
            skills[player, game] = skill
            counts[player, game][outcome(finished.result, seat, seat in left)] += 1
            change = RatingChange(player, before[seat].rating, skill.rating)
            changes.setdefault(match, []).append(change)
            log.append((*match, player, game, finished.ended, change.before, change.after))
    link.run(_SAVE, [(*k, skills[k].mu, skills[k].sigma, *counts[k].values()) for k in keys])
    link.run(_LOG, log)
    return changes


def changes(link: Link, results: Iterable[Finished]) -> Changes:
    """What `apply` did with these results."""
    found: Changes = {}
    asked = [(finished.room, finished.match) for finished in results if finished.ranked]
    for room, number, *change in link.all(_CHANGES, asked):
        found.setdefault((room, number), []).append(RatingChange(*change))
    return found


def skills(link: Link, game: str, players: Iterable[str]) -> dict[str, Skill]:
    """Each player's skill, for pairing. Someone who has no rating yet has the starting one."""
    found = dict.fromkeys(players, Skill())
    for player, mu, sigma in link.all(_SKILLS, [(player,) for player in found], game=game):
        found[player] = Skill(mu, sigma)
    return found
