"""Every dialect under its own name in a FastAPI app, on stock uvicorn: the plain ASGI path."""

import socket
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI

from playhall.app import Playhall, Settings
from playhall.dialects import DIALECTS
from playhall.games import GAMES

hall = Playhall(GAMES, settings=Settings(message_rate=1, message_burst=20, address_connections=3))
listener = socket.create_server(("127.0.0.1", 0))


@asynccontextmanager
async def lifespan(app):
    async with hall.running():
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        for name in DIALECTS:
            print(f"The {name} dialect is at {url}/{name}")
        print(f"Playhall is at {url}", flush=True)
        yield


app = FastAPI(lifespan=lifespan)
for name, dialect in DIALECTS.items():
    app.mount(f"/{name}", hall.dialect(dialect))
uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([listener])
