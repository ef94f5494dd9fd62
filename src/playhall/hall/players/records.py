"""Profiles, histories and leaderboards, for requests and for the HTTP API."""

import re
from typing import TYPE_CHECKING, Literal, TypeVar

from playhall.hall.allowance import Allowance
from playhall.hall.connection import Connection
from playhall.protocol import requests
from playhall.protocol.errors import Refusal
from playhall.protocol.records import MatchPage, PlayerProfile, Standings
from playhall.store import history, leaderboards

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

T = TypeVar("T")

_PLAYER_ID = re.compile(r"[0-9a-z]{1,64}")


class Records:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        limit = hall.settings.address_requests
        self.allowance = Allowance(
            limit, limit / 60, f"Too many requests: the limit is {limit} a minute."
        )
        """Shared by these requests and the whole HTTP API."""
        hall.handle(requests.Profile, self._profile)
        hall.handle(requests.History, self._history)
        hall.handle(requests.Leaderboard, self._leaderboard)

    async def profile(self, player: str) -> PlayerProfile:
        return _found(await self._hall.clerk.query(history.profile, _player_id(player)))

    async def history(self, player: str, game: str | None, after: str | None) -> MatchPage:
        name = self._hall.rules(game).name if game else None
        cursor = history.read_cursor(after) if after else None
        if after and cursor is None:
            raise Refusal("bad_request", "`after` is the `next` of the page before.")
        days = self._hall.settings.replay_days
        page = await self._hall.clerk.query(history.page, _player_id(player), name, cursor, days)
        return _found(page)

    async def leaderboard(self, game: str, by: Literal["rating", "score"]) -> Standings:
        board = leaderboards.by_rating if by == "rating" else leaderboards.by_score
        return Standings(await self._hall.clerk.query(board, self._hall.rules(game).name))

    async def _profile(self, connection: Connection, request: requests.Profile) -> PlayerProfile:
        await self._admit(connection)
        return await self.profile(request.player or connection.person.id)

    async def _history(self, connection: Connection, request: requests.History) -> MatchPage:
        await self._admit(connection)
        player = request.player or connection.person.id
        return await self.history(player, request.game, request.after)

    async def _leaderboard(
        self, connection: Connection, request: requests.Leaderboard
    ) -> Standings:
        await self._admit(connection)
        return await self.leaderboard(request.game, request.by)

    async def _admit(self, connection: Connection) -> None:
        """The answer takes in what the sender's earlier requests did, unless the store stalls."""
        self.allowance.spend(connection.address)
        if not self._hall.outbox.stalled:
            await self._hall.committer.settled()


def _player_id(text: str) -> str:
    return _found(_PLAYER_ID.fullmatch(text.strip().lower()))[0]


def _found(answer: T | None) -> T:
    if answer is None:
        raise Refusal("not_found", "There is no player with that id.")
    return answer
