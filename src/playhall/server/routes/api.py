"""The HTTP API: games, rooms, leaderboards, players and replays, as JSON."""

import logging
from collections.abc import Awaitable, Callable
from functools import lru_cache

import msgspec
from msgspec import Raw
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from playhall.engine.rules import Rules
from playhall.engine.schema import game_schema
from playhall.game import GameError
from playhall.hall.hall import Hall
from playhall.hall.players.replays import Replays
from playhall.protocol.errors import Code, Refusal
from playhall.protocol.records import GameInfo
from playhall.server.access import address_of, bearer_of
from playhall.server.denial import HEADERS
from playhall.store import StoreError

log = logging.getLogger("playhall")

Answer = Callable[[Request], Awaitable[object]]

_STATUS: dict[Code, int] = {
    "bad_token": 401,
    "forbidden": 403,
    "not_found": 404,
    "unknown_game": 404,
    "rate_limited": 429,
    "game_error": 500,
    "busy": 503,
}


def route(hall: Hall, path: str, answer: Answer, method: str = "GET") -> Route:
    """A route, limited by address, that sends what `answer` returns or its Refusal."""

    async def endpoint(request: Request) -> Response:
        try:
            hall.accounts.records.allowance.spend(address_of(request))
            return _json(await answer(request))
        except Refusal as refusal:
            why = refusal
        except StoreError as error:
            log.warning("%s", error)
            why = Refusal("busy", "The server cannot read its store just now. Try again shortly.")
        body = {"ok": False, "error": why.code, "message": why.message}
        return _json(body, _STATUS.get(why.code, 400))

    return Route(path, endpoint, methods=[method])


def routes(hall: Hall) -> list[BaseRoute]:
    records, replays = hall.accounts.records, Replays(hall)
    describe = lru_cache(len(hall.games) + 16)(_describe)

    async def games(request: Request) -> object:
        return [describe(rules) for rules in hall.games.values()]

    async def schema(request: Request) -> object:
        try:
            return game_schema(hall.rules(request.path_params["game"]))
        except GameError as error:
            raise Refusal("game_error", str(error)) from None

    async def rooms(request: Request) -> object:
        query = request.query_params
        return hall.desks.listings.page(query.get("game") or None, query.get("after") or None)

    async def leaderboard(request: Request) -> object:
        by = request.query_params.get("by", "rating")
        if by not in ("rating", "score"):
            raise Refusal("bad_request", "`by` is rating or score.")
        game = request.path_params["game"]
        return (await records.leaderboard(game, "score" if by == "score" else "rating")).standings

    async def profile(request: Request) -> object:
        return await records.profile(request.path_params["id"])

    async def matches(request: Request) -> object:
        query = request.query_params
        return await records.history(
            request.path_params["id"], query.get("game"), query.get("after")
        )

    async def replay(request: Request) -> object:
        query = request.query_params
        start, spectate = query.get("from", "0"), query.get("spectate", "0")
        if not start.isdecimal() or len(start) > 15:
            raise Refusal("bad_request", "`from` is the `next` of the page before.")
        if spectate not in ("0", "1"):
            raise Refusal("bad_request", "`spectate` is 0 or 1.")
        token, player = bearer_of(request), None
        if token is not None and (player := await hall.accounts.holder(token)) is None:
            raise Refusal("bad_token", "That token is unknown or has expired.")
        return await replays.page(request.path_params["match"], player, spectate == "1", int(start))

    return [
        route(hall, "/api/games", games),
        route(hall, "/api/games/{game}/schema", schema),
        route(hall, "/api/rooms", rooms),
        route(hall, "/api/leaderboard/{game}", leaderboard),
        route(hall, "/api/players/{id}", profile),
        route(hall, "/api/players/{id}/matches", matches),
        route(hall, "/api/replays/{match}", replay),
    ]


def _describe(rules: Rules) -> GameInfo:
    game = rules.game
    return GameInfo(
        name=rules.name,
        title=rules.title,
        description=rules.description,
        min_seats=rules.min_seats,
        max_seats=rules.max_seats,
        characters=Raw(msgspec.json.encode(game.characters)),
        realtime=rules.realtime,
        drop_in=game.drop_in,
        bot=rules.has_bot,
        spectators=game.spectators,
        options=Raw(msgspec.json.encode(msgspec.json.schema(rules.options_type))),
    )


def _json(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, HEADERS, "application/json")
