"""The site: its document, its static files, the browser SDK and each game's page."""

import base64
import hashlib
import html
import io
import re
from pathlib import Path, PurePath

import segno
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.staticfiles import StaticFiles

import playhall.web
from playhall.hall.hall import Hall
from playhall.server.port import inner_path

_WEB = Path(playhall.web.__file__).parent
_SCREENS = (
    "/",
    "/r/{code}",
    "/p/{code}",
    "/account",
    "/players/{player}",
    "/leaderboard",
    "/leaderboard/{game}",
    "/replays/{match}",
)
# Only these are ever served. The system's own table is not asked: it calls .js text on Windows.
_MEDIA_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".wasm": "application/wasm",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    ".glb": "model/gltf-binary",
    ".mp3": "audio/mpeg",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")},
    **{f".{kind}": f"audio/{kind}" for kind in ("ogg", "wav")},
    **{f".{kind}": f"video/{kind}" for kind in ("mp4", "webm")},
    **{f".{kind}": f"font/{kind}" for kind in ("woff2", "woff", "ttf", "otf")},
}
_BESIDE_A_PAGE = {"style": ".css", "cover": ".svg"}
_ROOM_LINK = re.compile(r"https?://[!-~]{1,200}/[rp]/\w{1,20}", re.ASCII)

_IMPORT_MAP = '{"imports":{"playhall":"./sdk/playhall.js"}}'
_IMPORT_MAP_HASH = base64.b64encode(hashlib.sha256(_IMPORT_MAP.encode()).digest()).decode()
_HEADERS = {
    # A file is kept, and checked against its ETag, so that an upgrade never mixes versions.
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": (
        f"default-src 'self'; script-src 'self' 'wasm-unsafe-eval' 'sha256-{_IMPORT_MAP_HASH}'; "
        "img-src 'self' data: blob:; object-src 'none'; base-uri 'self'; form-action 'self'; "
        "frame-ancestors 'self'"
    ),
}
_DOCUMENT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport"
  content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<meta name="theme-color" content="#13111f">
<base href="{base}">
<title>{title}</title>
<link rel="icon" href="static/site/icon.svg">
{styles}
<script type="importmap">{import_map}</script>
<script type="module" src="{script}"></script>
<body><noscript>This page needs JavaScript.</noscript>
"""


def routes(hall: Hall) -> list[BaseRoute]:
    async def site(request: Request) -> Response:
        return document(request, "Playhall", "static/site/main.js", "static/site/screens.css")

    async def static(request: Request) -> Response:
        return await _file(request, _WEB, request.path_params["path"])

    async def sdk(request: Request) -> Response:
        response = await _file(request, _WEB / "sdk", request.path_params["path"])
        response.headers["Access-Control-Allow-Origin"] = "*"
        return response

    def index(request: Request) -> Response:
        pages = {name: _addresses(name, game.page) for name, game in hall.games.items()}
        return JSONResponse(pages, headers=_HEADERS)

    async def game_file(request: Request) -> Response:
        game = hall.games.get(request.path_params["game"])
        if game is None or game.page is None:
            raise HTTPException(404)
        path: str = request.path_params["path"]
        if path.startswith("assets/"):
            return await _file(request, game.page.parent / "assets", path.removeprefix("assets/"))
        if path not in {file.name for file in _files(game.page).values()}:
            raise HTTPException(404)
        return await _file(request, game.page.parent, path)

    return [
        *(Route(path, site) for path in _SCREENS),
        Route("/static/{path:path}", static),
        Route("/sdk/{path:path}", sdk),
        Route("/games/index.json", index),
        Route("/games/{game}/{path:path}", game_file),
        Route("/qr.svg", _qr_code),
    ]


def document(request: Request, title: str, script: str, style: str | None = None) -> Response:
    """A page that runs the module `script`. Its addresses are relative to the hall's root."""
    # A relative base holds under any prefix, even one that a proxy strips unannounced.
    depth = inner_path(request.scope).count("/") - 1
    sheets = filter(None, ("static/site/site.css", style))
    text = _DOCUMENT.format(
        base="../" * depth or "./",
        title=html.escape(title),
        styles="\n".join(f'<link rel="stylesheet" href="{html.escape(s)}">' for s in sheets),
        import_map=_IMPORT_MAP,
        script=html.escape(script),
    )
    return HTMLResponse(text, headers=_HEADERS)


def _files(page: Path) -> dict[str, Path]:
    return {"script": page} | {role: page.with_suffix(end) for role, end in _BESIDE_A_PAGE.items()}


def _addresses(game: str, page: Path | None) -> dict[str, str]:
    files = _files(page) if page else {}
    return {role: f"games/{game}/{file.name}" for role, file in files.items() if file.is_file()}


async def _file(request: Request, folder: Path, path: str) -> Response:
    """A web file from within `folder`. Hidden files, and links that lead out, are not found."""
    media_type = _MEDIA_TYPES.get(PurePath(path).suffix.lower())
    if media_type is None or any(part.startswith(".") for part in PurePath(path).parts):
        raise HTTPException(404)
    files = StaticFiles(directory=folder, check_dir=False)
    response = await files.get_response(path, request.scope)
    response.headers.update({**_HEADERS, "Content-Type": media_type})
    return response


def _qr_code(request: Request) -> Response:
    """The browser supplies the link, since only it knows the address that players use."""
    link = request.query_params.get("link", "")
    if not _ROOM_LINK.fullmatch(link):
        raise HTTPException(400, "`link` must be the address of a room or a party.")
    image = io.BytesIO()
    # Choosing the best mask takes most of the time, and any mask scans.
    code = segno.make_qr(link, mask=2)
    code.save(image, kind="svg", border=3, light="#fff", dark="#13111f", omitsize=True)
    headers = {**_HEADERS, "Cache-Control": "max-age=86400"}
    return Response(image.getvalue(), media_type=_MEDIA_TYPES[".svg"], headers=headers)
