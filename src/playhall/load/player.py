"""One client at play, match after match."""

import asyncio
from random import Random
from time import perf_counter

from playhall.client import Client, Refusal, Status, Update
from playhall.game import Move
from playhall.load.moves import Moves
from playhall.load.tally import Tally

PATIENCE = 6
"""Beats with no new view after which a bot that has nothing to say is overruled."""
BACK_OFF_SECONDS = 2
"""Fair play forgives one impossible input a second, so at this pace nobody is ejected."""


class Lost(Exception):
    """The room cannot be played on."""


class Player:
    def __init__(self, client: Client, moves: Moves, rate: float, tally: Tally) -> None:
        self._client = client
        self._moves = moves
        self._rate = rate
        self._tally = tally
        self._random = Random()
        self._patience = PATIENCE
        client.on(Update, self._updated)
        client.on(Status, self._linked)

    def _updated(self, update: Update) -> None:
        self._tally.updates += 1

    def _linked(self, status: Status) -> None:
        self._tally.drops += status.link == "reconnecting"

    async def play(self) -> None:
        client, loop = self._client, asyncio.get_running_loop()
        seen, idle, due = None, 0, loop.time()
        while True:
            due = max(due + self._random.uniform(0.5, 1.5) / self._rate, loop.time())
            await asyncio.sleep(due - loop.time())
            room, update = client.room, client.update
            if room is None or room.you is None or client.status.link == "closed":
                raise Lost(client.status.why or "A player lost their seat.")
            if room.phase == "finished":
                await self._rematch()
            elif update is not None and not update.over:
                seen, idle = update, idle + 1 if update is seen else 0
                if move := self._moves.of_bot(update.view, room.you):
                    await self._make(move)
                elif (idle >= self._patience or not self._moves.rules) and (
                    move := self._moves.guess()
                ):
                    # Some bots only ever answer a person. Then the guesses are accepted.
                    self._patience = 1 if await self._make(move) else PATIENCE
                    idle = 0

    async def _make(self, move: Move) -> bool:
        tally, began = self._tally, perf_counter()
        try:
            await self._client.act(move.action, **move.args)
        except Refusal as why:
            tally.refusals[why.code] += 1
            tally.examples.setdefault(why.code, why.message)
            if why.code not in ("illegal", "wrong_phase"):
                await asyncio.sleep(BACK_OFF_SECONDS)
            return False
        tally.moves.add(perf_counter() - began)
        return True

    async def _rematch(self) -> None:
        client = self._client
        assert client.room is not None
        match = client.room.match
        self._tally.matches += client.room.host == client.player.id
        while client.room is not None and client.room.match == match:
            try:
                await client.rematch()
            except ConnectionError:
                await client.until(lambda: client.status.link == "online")
                continue
            await client.until(lambda: client.room is None or client.room.match != match)
