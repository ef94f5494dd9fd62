"""`/healthz`: whether this node is ready for players, and if not, why."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from playhall.hall.hall import Hall


def routes(hall: Hall) -> list[BaseRoute]:
    async def healthz(request: Request) -> Response:
        problems = hall.problems()
        body = {"ok": not problems, "problems": problems}
        return JSONResponse(body, 503 if problems else 200, {"cache-control": "no-store"})

    return [Route("/healthz", healthz)]
