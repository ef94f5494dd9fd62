"""The built-in games as a plain ASGI app, for uvicorn to serve without the fast path."""

from playhall.app import Playhall
from playhall.games import GAMES

app = Playhall(GAMES)
