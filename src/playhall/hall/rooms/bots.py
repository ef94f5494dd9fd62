"""Plays a seat with its game's `bot`, from nothing but that seat's view."""

import asyncio
import secrets
from random import Random
from typing import TYPE_CHECKING

import msgspec

from playhall.engine import bugs
from playhall.hall.outlet import Deaf
from playhall.hall.venue import Attendee, Venue
from playhall.lobby.room import Room
from playhall.protocol.events import Person, State, TakenSeat
from playhall.protocol.message import Message
from playhall.protocol.requests import Act

if TYPE_CHECKING:
    from playhall.hall.rooms.play import Play

TURN_SECONDS = (0.4, 0.9)
"""A bot's pause before a turn-based move, so that a person can follow."""
REALTIME_SECONDS = (0.1, 0.2)
FAILURES_TO_LEAVE = 20
MOST_BOTS = 16
"""That a host may add to one room: the server pays for their thinking."""

_decode_state = msgspec.json.Decoder(State).decode


def bot_person(room: Room) -> Person:
    names = {taken.name for taken in room.facts.seats}
    name = next(n for i in range(len(names) + 1) if (n := f"Bot {i + 1}") not in names)
    return Person(f"bot-{secrets.token_hex(6)}", name)


class Bot(Attendee, Deaf):
    """Its own outlet, which is congested while it thinks, so it is only ever sent the present."""

    def __init__(self, room: "Play", taken: TakenSeat) -> None:
        super().__init__(self, False, Person(taken.id, taken.name), 0)
        self.congested = False
        self._room = room
        self._seat = taken.seat
        self._random = Random(room.owner.new_key())
        self._task: asyncio.Task[None] | None = None
        self._failures = 0

    def place(self, venue: Venue | None) -> None:
        self.venue = venue
        if venue is None:
            self.outlet = Deaf()  # Or it would keep itself, and its room, in a cycle.

    def deliver(self, messages: list[Message], /) -> None:
        states = [message.data for message in messages if message.name == b"state"]
        if states and self.congested:
            self._room.audience.reset((self,))
        elif states:
            self.congested = True
            self._task = asyncio.create_task(self._play(states[-1]))

    async def _play(self, state: bytes) -> None:
        room, rules = self._room, self._room.room.rules
        match, failures = room.match, self._failures
        try:
            act = await room.owner.offload(self._think, state)
        except Exception as error:
            bugs.report(rules.name, "bot", error)
            self._fail()
            act = None
        if act is not None and not rules.realtime:
            await asyncio.sleep(self._random.uniform(*TURN_SECONDS))
        if act is not None and match is not None and room.match is match and self._playing():
            before = match.frame.ids.get(self._seat, 0)
            room.act(self, msgspec.structs.replace(act, id=before + 1), b"")
            if match.frame.ids.get(self._seat, 0) > before:
                self._failures = 0
            elif not rules.realtime and not room.outbox.stalled:
                self._fail()
        if rules.realtime or self._failures > failures or room.outbox.stalled:
            await asyncio.sleep(self._random.uniform(*REALTIME_SECONDS))
            room.audience.reset((self,))
        self.congested, self._task = False, None
        if self._playing():
            room.drained(self)

    def _fail(self) -> None:
        """The table must not wait for ever on a bot that cannot move."""
        self._failures += 1
        if self._failures >= FAILURES_TO_LEAVE and self._playing():
            self._room.eject(self, "The bot cannot find a move.")

    def _playing(self) -> bool:
        return self.venue is not None and self._room.room.facts.phase == "playing"

    def _think(self, state: bytes) -> Act | None:
        """Runs off the loop, on a copy of the view."""
        rules, update = self._room.room.rules, _decode_state(state)
        if update.over:
            return None
        view = msgspec.json.decode(update.view, type=rules.view_type)
        move = rules.bot_move(view, self._seat, self._random)
        if move is None:
            return None
        return Act(move.action, msgspec.Raw(msgspec.json.encode(move.args)))
