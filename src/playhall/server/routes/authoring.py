"""The HTTP routes of a game's schema and of replays."""

from starlette.requests import Request
from starlette.routing import BaseRoute

from playhall.engine.schema import game_schema
from playhall.game import GameError
from playhall.hall.hall import Hall
from playhall.hall.players.replays import Replays
from playhall.protocol.errors import Refusal
from playhall.server.routes.api import route


def routes(hall: Hall) -> list[BaseRoute]:
    replays = Replays(hall)

    async def schema(request: Request) -> object:
        try:
            return game_schema(hall.rules(request.path_params["game"]))
        except GameError as error:
            raise Refusal("game_error", str(error)) from None

    async def replay(request: Request) -> object:
        query = request.query_params
        start, spectate = query.get("from", "0"), query.get("spectate", "0")
        if not start.isdecimal() or len(start) > 15:
            raise Refusal("bad_request", "`from` is the `next` of the page before.")
        if spectate not in ("0", "1"):
            raise Refusal("bad_request", "`spectate` is 0 or 1.")
        player = await _bearer(hall, request)
        return await replays.page(request.path_params["match"], player, spectate == "1", int(start))

    return [
        route(hall, "/api/games/{game}/schema", schema),
        route(hall, "/api/replays/{match}", replay),
    ]


async def _bearer(hall: Hall, request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    # Any other scheme is meant for a proxy, or for the app in which the hall is mounted.
    if scheme.lower() != "bearer":
        return None
    player = await hall.accounts.holder(token.strip())
    if player is None:
        raise Refusal("bad_token", "That token is unknown or has expired.")
    return player
