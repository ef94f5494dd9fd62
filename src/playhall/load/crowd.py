"""Many clients, seated in private rooms so that no person is ever matched with one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

import msgspec
from msgspec import Struct

from playhall.client import Client
from playhall.game import Character
from playhall.load.moves import Moves
from playhall.load.player import Lost, Player
from playhall.load.tally import Tally
from playhall.protocol import requests
from playhall.protocol.errors import Refusal
from playhall.protocol.records import GameInfo

SEATING_AT_ONCE = 20
SEATING_SECONDS = 30
LEAVING_SECONDS = 10


class Plan(Struct, frozen=True):
    url: str
    game: GameInfo
    rooms: int
    seats: int
    rate: float
    options: object
    transport: str


class Crowd:
    def __init__(self, plan: Plan, moves: Moves) -> None:
        self.tally = Tally()
        self.unseated = plan.rooms
        """Rooms that have neither started nor failed."""
        self._plan = plan
        self._moves = moves
        self._door = asyncio.Semaphore(SEATING_AT_ONCE)
        self._clients: list[Client] = []

    async def run(self, done: Callable[[], bool]) -> None:
        """Plays until `done()` or until every room has failed. Then everyone leaves."""
        rooms = [asyncio.create_task(self._room(n)) for n in range(self._plan.rooms)]
        everything = asyncio.gather(*rooms)
        try:
            while not everything.done() and not done():
                await asyncio.wait([everything], timeout=0.1)
        finally:
            everything.cancel()
            with suppress(asyncio.CancelledError):
                await everything
            if cut_off := sum(c.status.link != "online" for c in self._clients if c.player.id):
                self.tally.failures["Players had no connection at the end."] = cut_off
            await asyncio.gather(*map(_leave, self._clients))

    async def _room(self, number: int) -> None:
        try:
            try:
                async with self._door, asyncio.timeout(SEATING_SECONDS):
                    players = await self._seat(number)
            finally:
                self.unseated -= 1
            self.tally.playing += len(players)
            try:
                async with asyncio.TaskGroup() as group:
                    for player in players:
                        group.create_task(player.play())
            finally:
                self.tally.playing -= len(players)
        except* TimeoutError:
            self.tally.failures[f"A room did not start within {SEATING_SECONDS} s."] += 1
        except* (Refusal, ConnectionError, Lost) as failed:
            self.tally.failures[str(failed.exceptions[0])] += 1
        except* Exception as failed:
            self.tally.failures[f"The bot failed: {failed.exceptions[0]!r}"] += 1

    async def _seat(self, number: int) -> list[Player]:
        plan = self._plan
        clients = [await self._connect(number * plan.seats + n) for n in range(plan.seats)]
        host = clients[0]
        code = await host.create(plan.game.name, plan.options, private=True)
        for guest in clients[1:]:
            await guest.join(code)
        characters = msgspec.json.decode(plan.game.characters, type=list[Character])
        # In turns, so that characters that serve as teams fill evenly.
        picks = [c.id for n in range(plan.seats) for c in characters if n < c.capacity]
        for client, pick in zip(clients, picks, strict=False):
            await client.pick(pick)
        await clients[-1].until(lambda: clients[-1].room)
        if clients[-1].room is not None and clients[-1].room.phase == "waiting":
            for client in clients:
                await client.ready()
        await host.until(lambda: host.room is not None and host.room.phase != "waiting")
        return [Player(client, self._moves, plan.rate, self.tally) for client in clients]

    async def _connect(self, number: int) -> Client:
        client = Client(
            self._plan.url, name=f"Load {number + 1}", transports=[self._plan.transport]
        )
        self._clients.append(client)
        began = perf_counter()
        await client.connect()
        self.tally.connecting.add(perf_counter() - began)
        return client


async def _leave(client: Client) -> None:
    """A guest is erased, to keep it off the leaderboards. A user of the host's app is not ours."""
    if client.status.link == "online":
        farewell = requests.Leave() if client.player.registered else requests.DeleteAccount()
        with suppress(Refusal, ConnectionError, TimeoutError):
            await asyncio.wait_for(client.request(farewell), LEAVING_SECONDS)
    await client.close()
