"""`/healthz`: whether this node is ready for players, and if not, why. `/livez`: that it runs."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from playhall.hall.hall import Hall
from playhall.server.routes.secret import is_direct


def routes(hall: Hall) -> list[BaseRoute]:
    async def healthz(request: Request) -> Response:
        problems = hall.problems()
        if not is_direct(request):
            # The details name hosts, users and paths.
            problems = list(dict.fromkeys(map(_outline, problems)))
        body = {"ok": not problems, "problems": problems}
        return JSONResponse(body, 503 if problems else 200, {"cache-control": "no-store"})

    async def livez(request: Request) -> Response:
        return JSONResponse({"ok": True}, headers={"cache-control": "no-store"})

    return [Route("/healthz", healthz), Route("/livez", livez)]


def _outline(problem: str) -> str:
    if "Redis" in problem:
        return "Redis cannot be used."
    return "The store cannot be used." if "store" in problem.lower() else "The node is not ready."
