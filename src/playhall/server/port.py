"""A port: the ASGI app around one Socket.IO endpoint, with its pages and the operator's files."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Match, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from playhall.server.access import ADDRESS
from playhall.server.denial import Denial
from playhall.server.endpoint import Endpoint

PATH = "/socket.io"
CLIENT_BUILDS = "https://cdn.socket.io/4.8.1"


def inner_path(scope: Scope) -> str:
    """A request's path, without the prefix at which the port is mounted."""
    path: str = scope["path"]
    return "/" + path.removeprefix(scope.get("root_path", "") + "/").lstrip("/")


class Port:
    """Files in `static` take the place of routes with the same path."""

    def __init__(
        self, endpoint: Endpoint, routes: Sequence[BaseRoute] = (), static: Path | None = None
    ) -> None:
        self.endpoint = endpoint
        self._static = static
        clients = [Route(f"{PATH}/socket.io{end}", self._client) for end in (".js", ".min.js")]
        pages = Starlette(routes=[*clients, *([_Folder(static)] if static else []), *routes])
        origins = endpoint.access.origins
        self._sockets, self._pages = _shared(endpoint, origins), _shared(pages, origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Not a route, as Starlette's layers would be passed again for each poll and each message.
        if inner_path(scope).removesuffix("/") == PATH:
            # Servers log the scope that they gave, and a session's id lets one act as its player.
            own, scope["query_string"] = {**scope}, b""
            await self._sockets(own, receive, send)
            return
        access = self.endpoint.access
        try:
            address = access.address(*access.caller(scope))
        except Denial as denied:
            await denied.answer(scope, receive, send)
        else:
            await self._pages({**scope, ADDRESS: address}, receive, send)

    async def _client(self, request: Request) -> Response:
        name = request.url.path.rpartition("/")[2]
        if self._static:
            for file in (self._static / "socket.io" / name, self._static / name):
                if file.is_file():
                    return FileResponse(file, media_type="text/javascript")
        return RedirectResponse(f"{CLIENT_BUILDS}/{name}")


def _shared(app: ASGIApp, origins: list[str]) -> ASGIApp:
    if not origins:
        return app
    return CORSMiddleware(
        app,
        allow_origins=origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        allow_credentials="*" not in origins,
    )


class _Files(StaticFiles):
    """Keeps hidden files, such as .env and .git, to itself."""

    def has(self, path: str) -> bool:
        if any(part.startswith(".") and part != ".well-known" for part in PurePath(path).parts):
            return False
        try:
            full, found = self.lookup_path(path)
        except (OSError, ValueError):
            return False
        return found is not None and (Path(full).is_file() or Path(full, "index.html").is_file())


class _Folder(Mount):
    """Matches only the files that it has, and leaves the rest to the routes after it."""

    def __init__(self, folder: Path) -> None:
        self._files = _Files(directory=folder, html=True)
        super().__init__("", self._files)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, child = super().matches(scope)
        wanted = match is Match.FULL and scope.get("method") in ("GET", "HEAD")
        if wanted and self._files.has(self._files.get_path({**scope, **child})):
            return match, child
        return Match.NONE, {}
