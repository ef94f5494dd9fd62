"""The playground's routes."""

import msgspec
from msgspec.structs import asdict
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from playhall.dev.reloader import Reloader
from playhall.hall.hall import Hall
from playhall.server.routes.pages import document

_STYLE = "static/playground/playground.css"


def routes(reloader: Reloader, hall: Hall) -> list[BaseRoute]:
    """Also starts the reloader, which stops with the hall."""
    hall.spawn(reloader.watch(hall))

    async def playground(request: Request) -> Response:
        return document(request, "Playground", "static/playground/main.js", _STYLE)

    async def seat(request: Request) -> Response:
        return document(request, "Seat", "static/playground/page.js", _STYLE)

    async def status(request: Request) -> Response:
        late_join = [name for name, rules in hall.games.items() if rules.late_join]
        body = msgspec.json.encode({**asdict(reloader.status), "late_join": late_join})
        return Response(body, headers={"cache-control": "no-store"}, media_type="application/json")

    return [
        Route("/playground", playground),
        Route("/playground/page", seat),
        Route("/playground/status", status),
    ]
