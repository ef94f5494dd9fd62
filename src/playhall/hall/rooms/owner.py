"""The rooms that this node owns, and who sits in them."""

import logging
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from playhall.engine.frame import read_frame
from playhall.engine.rules import Rules
from playhall.hall.rooms.clock import Clock
from playhall.hall.rooms.live_room import LiveRoom
from playhall.hall.rooms.outbox import Outbox
from playhall.hall.settings import Settings
from playhall.lobby.codes import new_code
from playhall.lobby.room import Room
from playhall.store.batch import Batch, NewRoom, Receipt, StoredRoom

log = logging.getLogger("playhall")

Offload = Callable[..., Awaitable[Any]]
"""Runs `function(*args)` off the loop."""


class Owner:
    def __init__(
        self,
        games: Mapping[str, Rules],
        settings: Settings,
        resources: Any,
        offload: Offload,
        entropy: Callable[[int], bytes] = secrets.token_bytes,
    ) -> None:
        self.games = games
        self.settings = settings
        self.resources = resources
        self.offload = offload
        self.clock = Clock()
        self.outbox = Outbox(settings.backlog)
        self.hold = self.outbox.hold
        self.rooms: dict[str, LiveRoom] = {}
        self.seats: dict[str, LiveRoom] = {}
        """By player id. A host screen has one too; a bot or spectator has none."""
        self.changed: dict[str, None] = {}
        """Codes of rooms that opened, changed or closed. The room list takes them out."""
        self.unreadable: dict[str, str] = {}
        """Why each stored room that could not be loaded was not, by code."""
        self.spare_codes: list[str] = []
        """Codes that no node had a moment ago."""
        self.refusals: Counter[str] = Counter()
        self._entropy = entropy
        self._last_id = 0

    def __contains__(self, code: object) -> bool:
        return code in self.rooms or code in self.unreadable

    def new_key(self) -> bytes:
        return self._entropy(16)

    def new_code(self) -> str:
        return self.spare_codes.pop() if self.spare_codes else new_code(self)

    def open(
        self,
        rules: Rules,
        options: Struct,
        private: bool = False,
        ranked: bool = False,
        code: str | None = None,
    ) -> LiveRoom:
        self.outbox.check_room()
        # Milliseconds, then enough random bits that two nodes do not meet.
        room_id = time.time_ns() // 1_000_000 << 21 | int.from_bytes(self._entropy(3)) >> 3
        self._last_id = room_id = max(room_id, self._last_id + 1)
        code = code or self.new_code()
        live = LiveRoom(self, Room.new(room_id, code, rules, options, private, ranked))
        self.rooms[code] = live
        self.outbox.batch.opened.append(NewRoom(room_id, code, rules.name))
        live.open()
        return live

    def recover(self, stored: Iterable[StoredRoom]) -> None:
        """Takes rooms up from the store. One that will not load stays there, untouched."""
        rows = sorted(stored, key=lambda row: row.id)
        # Oldest first, so that the room list only has to append.
        self.changed.update((row.code, None) for row in rows)
        for row in reversed(rows):
            try:
                live = self._load(row)
            except Exception as error:
                self.unreadable[row.code] = str(error)
                log.error("Room %s is kept in the store but cannot be played: %s", row.code, error)
                continue
            self.rooms[row.code] = live
            # Its players may have sat down elsewhere while it would not load.
            moved = [p for p in live.room.people() if self.seats.setdefault(p, live) is not live]
            if moved:
                live.close("Its players have moved on.")

    def _load(self, row: StoredRoom) -> LiveRoom:
        rules = self.games.get(row.game)
        if rules is None:
            raise LookupError(f"the game {row.game} is not being served")
        room = Room.load(row.id, rules, row.head)
        frame = None if row.snapshot is None else read_frame(rules.game, row.snapshot)
        live = LiveRoom(self, room)
        live.recover(frame)
        return live

    def seat(self, player: str, room: LiveRoom) -> None:
        self.seats[player] = room
        self.outbox.batch.seats[player] = room.room.id

    def unseat(self, player: str, room: LiveRoom) -> None:
        if self.seats.get(player) is room:
            del self.seats[player]
            self.outbox.batch.seats[player] = None

    def forget(self, room: LiveRoom) -> None:
        del self.rooms[room.code]
        self.changed[room.code] = None
        for player in room.room.people():
            if self.seats.get(player) is room:
                del self.seats[player]

    def concede(self, batch: Batch, receipt: Receipt) -> None:
        """Gives up the codes and seats that another node stored first."""
        for opened in batch.opened:
            if opened.id in receipt.lost_codes and (room := self.rooms.get(opened.code)):
                room.close("Another room took this code at the same moment. Open a new one.")
        for player in receipt.lost_seats:
            room = self.seats.get(player)
            if room is not None and room.room.id == batch.seats[player]:
                room.remove(player, "kicked", "You have a seat in another room.")

    def stop(self) -> None:
        """Stops time, and has every realtime room saved as it is now."""
        self.clock.pause("stop")
        for room in self.rooms.values():
            if room.room.rules.realtime and room.match is not None:
                self.outbox.heads[room] = None
