"""Tic-tac-toe on python-socketio, with aiohttp, uvloop and a fast JSON codec."""

import sys
from typing import Any

import msgspec
import socketio
import uvloop
from aiohttp import web

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
Json = dict[str, Any]


class FastJson:
    loads = staticmethod(msgspec.json.decode)

    @staticmethod
    def dumps(value: object, **_: object) -> str:
        return msgspec.json.encode(value).decode()


class Room(msgspec.Struct):
    code: str
    board: list[int | None]
    players: int = 1
    turn: int = 0
    winners: list[int] | None = None
    votes: set[int] = set()
    matches: int = 0
    wins: dict[int, int] = {}


class TicTacToe(socketio.AsyncNamespace):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("/")
        self.tables: dict[str, Room] = {}
        self.seats: dict[str, tuple[Room, int]] = {}

    async def on_create(self, sid: str, _: Json) -> Json:
        room = Room(f"r{len(self.tables)}", [None] * 9)
        self.tables[room.code] = room
        self.seats[sid] = room, 0
        await self.enter_room(sid, room.code)
        return {"ok": True, "code": room.code}

    async def on_join(self, sid: str, request: Json) -> Json:
        room = self.tables[request["code"]]
        if room.players == 2:
            return {"ok": False}
        room.players = 2
        self.seats[sid] = room, 1
        await self.enter_room(sid, room.code)
        return await self.publish(room)

    async def on_place(self, sid: str, request: Json) -> Json:
        room, seat = self.seats[sid]
        cell, board = request["cell"], room.board
        legal = room.winners is None and seat == room.turn and cell in range(9)
        if not legal or board[cell] is not None:
            return {"ok": False}
        board[cell] = seat
        room.turn = 1 - seat
        if any(board[a] == board[b] == board[c] == seat for a, b, c in LINES):
            room.winners = [seat]
            room.wins[seat] = room.wins.get(seat, 0) + 1
        elif None not in board:
            room.winners = []
        return await self.publish(room)

    async def on_rematch(self, sid: str, _: Json) -> Json:
        room, seat = self.seats[sid]
        if room.winners is None:
            return {"ok": False}
        room.votes.add(seat)
        if len(room.votes) < 2:
            await self.emit("voted", seat, room=room.code, skip_sid=sid)
            return {"ok": True}
        room.matches += 1
        room.board, room.turn, room.winners, room.votes = [None] * 9, room.matches % 2, None, set()
        return await self.publish(room)

    async def publish(self, room: Room) -> Json:
        state: Json = {"board": room.board, "turn": room.turn}
        if room.winners is not None:
            state["result"] = {"winners": room.winners, "wins": room.wins}
        await self.emit("state", state, room=room.code)
        return {"ok": True}


if __name__ == "__main__":
    server = socketio.AsyncServer(async_mode="aiohttp", json=FastJson, async_handlers=False)
    server.register_namespace(TicTacToe())
    app = web.Application()
    server.attach(app)
    port = int(sys.argv[1])
    web.run_app(app, host="127.0.0.1", port=port, access_log=None, loop=uvloop.new_event_loop())
