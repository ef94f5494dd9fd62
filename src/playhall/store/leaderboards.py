"""The best players of a game. Nobody who is flagged or banned is among them."""

from sqlalchemy import ColumnElement, exists, select

from playhall.lobby.ratings import Skill
from playhall.protocol.records import Standing
from playhall.store import results, tally
from playhall.store.link import Link
from playhall.store.ratings import EARNED
from playhall.store.sanctions import IN_FORCE
from playhall.store.schema import players, ratings, sanctions, tallies
from playhall.store.statement import MOST, Statement, given, value
from playhall.store.tally import Tally

SIZE = 100

_GAME = value("game", ratings.c.game)
_PERSON = (
    players.c.id,
    players.c.name,
    players.c.username.is_not(None) | players.c.external.is_not(None),
)


def _clean(player: ColumnElement[str]) -> ColumnElement[bool]:
    return ~exists().where(sanctions.c.player == player, sanctions.c.kind != "mute", IN_FORCE)


_BY_RATING = Statement(
    select(*_PERSON, *ratings.c["mu", "wins", "losses", "draws"])
    .join_from(ratings, players, players.c.id == ratings.c.player)
    .where(ratings.c.game == _GAME, EARNED, _clean(ratings.c.player))
    .order_by(ratings.c.mu.desc())
    .limit(MOST)
)
_scorer = select(*_PERSON, ratings.c.mu, *tallies.c["wins", "losses", "draws", "best"])
_its_tally = (tallies.c.player == players.c.id) & (tallies.c.game == _GAME)
_its_rating = (ratings.c.player == players.c.id) & (ratings.c.game == _GAME) & EARNED
_BY_SCORE = Statement(
    _scorer.select_from(tallies.join(players, _its_tally).outerjoin(ratings, _its_rating))
    .where(tallies.c.best.is_not(None), _clean(players.c.id))
    .order_by(tallies.c.best.desc())
    .limit(MOST)
)
_SCORERS = Statement(
    _scorer.select_from(
        players.outerjoin(tallies, _its_tally).outerjoin(ratings, _its_rating)
    ).where(players.c.id.in_(select(given(players.c.id))), _clean(players.c.id))
)


def by_rating(link: Link, game: str) -> list[Standing]:
    return [
        Standing(player, name, bool(registered), Skill(mu).rating, wins, losses, draws)
        for player, name, registered, mu, wins, losses, draws in link.all(
            _BY_RATING, game=game, most=SIZE
        )
    ]


def by_score(link: Link, game: str) -> list[Standing]:
    rows = link.all(_BY_SCORE, game=game, most=SIZE)
    counted = tally.count(f for f in results.recent(link, game) if f.game == game)
    recent = {player: total for (player, _), total in counted.items()}
    bar = rows[-1][-1] if len(rows) == SIZE else float("-inf")
    rising = [(who,) for who, t in recent.items() if t.best is not None and t.best > bar]
    rows += link.all(_SCORERS, rising, game=game)
    standings = []
    for player, name, registered, mu, wins, losses, draws, best in dict.fromkeys(rows):
        t = recent.get(player) or Tally()
        t.add(wins or 0, losses or 0, draws or 0, best)
        rating = None if mu is None else Skill(mu).rating
        standings.append(
            Standing(player, name, bool(registered), rating, t.wins, t.losses, t.draws, t.best)
        )
    return sorted(standings, key=lambda standing: -(standing.best or 0))[:SIZE]
