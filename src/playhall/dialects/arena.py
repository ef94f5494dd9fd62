"""The `arena` dialect: squares on a canvas."""

import asyncio
from functools import lru_cache

from msgspec import Raw, Struct

from playhall.dialects.dialect import Dialect
from playhall.dialects.handlers import hears, on, shared
from playhall.games.arena import Arena
from playhall.games.arena_moves import SIZE
from playhall.hall.hall import Hall
from playhall.protocol.errors import Refusal
from playhall.protocol.requests import Act, Auth, Queue
from playhall.wire.socketio import event_frame

FRAME_SECONDS = 1 / 60
STEPS = {
    degrees: Act("step", Raw(b'{"dx":%d,"dy":%d}' % step))
    for degrees, step in {0.0: (1, 0), 90: (0, -1), 180: (-1, 0), 270: (0, 1)}.items()
}


class Square(Struct, gc=False):
    x: int
    y: int
    color: str


class Scene(Struct, gc=False):
    players: dict[int, Square]


class Update(Struct, gc=False):
    view: Scene


def square_id(seat: int, color: str) -> str:
    """A seat is soon taken again, but hardly in the same colour."""
    return f"{seat}-{color[1:]}"


@lru_cache(maxsize=16384)
def _layout(seat: int, color: str) -> bytes:
    red, green, blue = bytes.fromhex(color[1:])
    fixed = f'"id":"{square_id(seat, color)}","width":{SIZE},"height":{SIZE}'
    return f'{{{fixed},"x":%d,"y":%d,"color":"rgba({red},{green},{blue},1)"}}'.encode()


@shared
def gamedata(update: Update) -> tuple[bytes, dict[int, Square]]:
    squares = update.view.players
    parts = [_layout(seat, each.color) % (each.x, each.y) for seat, each in squares.items()]
    return event_frame("gamedata", Raw(b"[%b]" % b",".join(parts))), squares


class Screens:
    """The hall sends a view only when it changes, but this client draws only when it gets one."""

    def __init__(self, hall: Hall) -> None:
        self.watching: dict[ArenaDialect, None] = {}
        self.wanted = asyncio.Event()
        hall.spawn(self._refresh())

    async def _refresh(self) -> None:
        time, due = asyncio.get_running_loop().time, 0.0
        while await self.wanted.wait():
            for client in self.watching:
                if not client.congested:
                    client.link.write(client.frame)
            if not self.watching:
                self.wanted.clear()
            due = max(due + FRAME_SECONDS, time())
            await asyncio.sleep(due - time())


class ArenaDialect(Dialect):
    games = (Arena,)
    packets = {b'42["requestmove",%d]' % degrees: act for degrees, act in STEPS.items()}

    common: Screens
    frame = b""
    squares: dict[int, Square]

    @classmethod
    def share(cls, hall: Hall) -> Screens:
        return Screens(hall)

    async def connected(self) -> None:
        await self.sign_in(Auth())
        seat = (await self.ask(Queue(Arena.name)))["seat"]
        world = self.hall.games[Arena.name].default_options
        assert isinstance(world, Arena.Options)
        own = square_id(seat, self.squares[seat].color)
        self.emit("create", {"canvasWidth": world.width, "canvasHeight": world.height, "id": own})
        self.common.watching[self] = None
        self.common.wanted.set()

    def disconnected(self) -> None:
        self.common.watching.pop(self, None)

    @on("requestmove")
    def move(self, degrees: float) -> None:
        if degrees not in STEPS:
            raise Refusal("bad_request", "A direction is 0, 90, 180 or 270.")
        self.tell(STEPS[degrees])

    @hears("state")
    def show(self, update: bytes) -> None:
        self.frame, self.squares = gamedata(update)

    @hears("left")
    def left(self, _: bytes) -> None:
        self.close()
