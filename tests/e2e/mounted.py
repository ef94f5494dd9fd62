"""The toolbox under /games of a FastAPI app, on stock uvicorn: the plain ASGI path."""

import socket
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI
from toolbox import GAMES

from playhall.app import Playhall, Settings

hall = Playhall(GAMES, settings=Settings(address_connections=3))
listener = socket.create_server(("127.0.0.1", 0))


@asynccontextmanager
async def lifespan(app):
    async with hall.running():
        print(f"Playhall is at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        yield


app = FastAPI(lifespan=lifespan)
app.mount("/games", hall)
uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([listener])
