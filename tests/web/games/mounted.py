"""Serves tic-tac-toe from within a FastAPI app, under a prefix."""

import socket
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI

from playhall.app import Playhall
from playhall.games.tictactoe import TicTacToe

hall = Playhall([TicTacToe])
listener = socket.create_server(("127.0.0.1", 0))


@asynccontextmanager
async def lifespan(_):
    async with hall.running():
        print(f"Playhall is at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        yield


app = FastAPI(lifespan=lifespan)
app.mount("/fun/games", hall)
uvicorn.Server(uvicorn.Config(app)).run([listener])
