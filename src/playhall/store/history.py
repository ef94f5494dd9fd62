"""A player's profile and past matches."""

import math

from sqlalchemy import select

from playhall.lobby.codes import match_id
from playhall.lobby.ratings import Skill, outcome
from playhall.protocol.events import Person
from playhall.protocol.records import GameRecord, MatchPage, PastMatch, PastSeat, PlayerProfile
from playhall.store import codec, players, ratings, replays, results, schema, tally
from playhall.store.batch import Entrant, Finished
from playhall.store.link import Link
from playhall.store.players import Account
from playhall.store.schema import plays, rating_changes, tallies
from playhall.store.statement import MOST, Statement, value
from playhall.store.tally import Play, Tally

PAGE = 20
_CHART = 100

_PLAYER = value("player", tallies.c.player)
_GAME = value("game", tallies.c.game)
_TALLIES = Statement(
    select(*tallies.c["game", "wins", "losses", "draws", "best"]).where(tallies.c.player == _PLAYER)
)
_rated = schema.ratings.c
_SKILLS = Statement(
    select(*_rated["game", "mu", "sigma"]).where(_rated.player == _PLAYER, ratings.EARNED)
)
_RATINGS = Statement(
    select(*rating_changes.c["ended", "rating"])
    .where(rating_changes.c.player == _PLAYER, rating_changes.c.game == _GAME)
    .order_by(rating_changes.c.ended.desc())
    .limit(MOST)
)
_PLAYS = Statement(
    select(plays.c.matches)
    .where(plays.c.player == _PLAYER, plays.c.game == _GAME)
    .where(plays.c.earliest <= value("before", plays.c.earliest))
    .order_by(plays.c.latest.desc())
    .limit(MOST)
)


def profile(link: Link, player: str) -> PlayerProfile | None:
    account = players.by_id(link, [player]).get(player)
    if account is None:
        return None
    totals = _tallies(link, player, results.recent(link, player))
    skills = {game: Skill(mu, sigma) for game, mu, sigma in link.all(_SKILLS, player=player)}
    games = []
    for game, total in sorted(totals.items()):
        record = GameRecord(game, total.wins, total.losses, total.draws, total.best, None, [])
        if game in skills:
            record.rating = skills[game].rating
            record.ratings = link.all(_RATINGS, player=player, game=game, most=_CHART)[::-1]
        games.append(record)
    return PlayerProfile(account.person, account.created, games)


def read_cursor(text: str) -> Play | None:
    """The place in a history that a page's `next` stands for."""
    ended, _, match = text.partition("_")
    key = results.match_key(match)
    try:
        return (float(ended), *key) if key and math.isfinite(float(ended)) else None
    except ValueError:
        return None


def page(
    link: Link, player: str, game: str | None, after: Play | None, replay_days: float
) -> MatchPage | None:
    if not players.by_id(link, [player]):
        return None
    recent = results.recent(link, player)
    before = after or (math.inf, 0, 0)
    played: list[Play] = []
    for name, total in _tallies(link, player, recent).items():
        if game in (None, name):
            played += total.plays
            # Each row has at least one match, but the first rows may be of the page before.
            for (run,) in link.all(
                _PLAYS, player=player, game=name, before=before[0], most=2 * PAGE
            ):
                played += codec.decode_plays(run)
    played = sorted((play for play in played if play < before), reverse=True)
    keys = [(room, number) for _, room, number in played[:PAGE]]
    found = results.folded(link, keys) | {(f.room, f.match): f for f in recent}
    shown = [found[key] for key in keys]
    accounts = players.by_id(link, (entrant.id for f in shown for entrant in f.entrants))
    changes = ratings.changes(link, shown)
    matches = []
    for key, finished in zip(keys, shown, strict=True):
        own = next(entrant for entrant in tally.people(finished) if entrant.id == player)
        matches.append(
            PastMatch(
                id=match_id(*key),
                game=finished.game,
                ranked=finished.ranked,
                ended=finished.ended,
                outcome=outcome(finished.result, own.seat, own.left),
                rating=next((c for c in changes.get(key, ()) if c.id == player), None),
                result=finished.result,
                seats=[_seat(entrant, accounts) for entrant in finished.entrants],
                replay=replays.is_kept(finished, replay_days),
            )
        )
    more = len(played) > PAGE
    return MatchPage(matches, f"{matches[-1].ended!r}_{matches[-1].id}" if more else None)


def _tallies(link: Link, player: str, recent: list[Finished]) -> dict[str, Tally]:
    """By game. Only the `recent` matches are in their `plays`."""
    totals = {game: total for (who, game), total in tally.count(recent).items() if who == player}
    for game, *counted in link.all(_TALLIES, player=player):
        totals.setdefault(game, Tally()).add(*counted)
    return totals


def _seat(entrant: Entrant, accounts: dict[str, Account]) -> PastSeat:
    if entrant.id in accounts:
        who = accounts[entrant.id].person
    else:
        who = Person(entrant.id, entrant.name if entrant.bot else results.FORMER)
    return PastSeat(
        entrant.seat, who.id, who.name, who.registered, entrant.bot, entrant.character, entrant.left
    )
