"""A FastAPI app with its own users, and the quiz mounted at /play."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Cookie, FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, StringConstraints
from starlette.requests import cookie_parser

from playhall.app import Credentials, Member, Playhall, Report, User

from .club import SESSION_DAYS, Club
from .game import Quiz

club = Club(Path("quiz.db"))


async def authenticate(credentials: Credentials) -> User | None:
    cookies = cookie_parser(credentials.headers.get("cookie", ""))
    user = await club.user(cookies.get("session", ""))
    return None if user is None else User(id=str(user[0]), name=user[1])


async def load_player(player: Member, game: str) -> Quiz.PlayerData:
    return Quiz.PlayerData(await club.unlocks(int(player.user)) if player.user else [])


async def on_result(report: Report) -> None:
    # A quiz that got no questions has no scores, and earns nothing.
    for player in report.players if report.result.scores else ():
        if player.user is not None and not player.left:
            await club.record(report.id, int(player.user), player.outcome == "win")


hall = Playhall(
    [Quiz], authenticate=authenticate, load_player=load_player, on_result=on_result, resources=club
)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    club.open()
    async with hall.running():
        yield


app = FastAPI(lifespan=lifespan)
Session = Annotated[str, Cookie()]


class Login(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=32)]
    password: Annotated[str, StringConstraints(min_length=8, max_length=256)]


@app.post("/api/login", status_code=204)
async def log_in(login: Login, response: Response) -> None:
    session = await club.enter(login.name, login.password)
    if session is None:
        raise HTTPException(401, "That name is taken, and this is not its password.")
    response.set_cookie("session", session, max_age=SESSION_DAYS * 86400, httponly=True)


@app.post("/api/logout", status_code=204)
async def log_out(response: Response, session: Session = "") -> None:
    await club.leave(session)
    response.delete_cookie("session")


@app.get("/api/me")
async def me(session: Session = "") -> dict[str, object] | None:
    user = await club.user(session)
    return None if user is None else {"name": user[1], "unlocks": await club.unlocks(user[0])}


@app.middleware("http")
async def log_in_first(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Whoever scans the host screen's code logs in, and is then taken to the room."""
    start, _, code = request.url.path.rpartition("/")
    if start == "/play/r" and await club.user(request.cookies.get("session", "")) is None:
        return RedirectResponse(f"/?join={quote(code)}")
    return await call_next(request)


app.mount("/play", hall)
app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
