"""Keeps what rooms say until what they did is stored, and each connection's messages in order."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Protocol

from msgspec import Struct

from playhall.hall.venue import Attendee
from playhall.protocol.errors import Refusal
from playhall.protocol.message import Message
from playhall.store.batch import Batch, Receipt, Save

Mail = dict[Attendee, list[Message]]


class Unsaved(Protocol):
    def save_head(self) -> None:
        """Adds the room's head to the open batch."""


class Sealed(Struct):
    """A batch on its way to the store, and what waits for it."""

    batch: Batch
    callbacks: list[Callable[[Receipt], None]]


class Outbox:
    """A message is in one of three places: held for the open batch, flying with the batch that
    is being stored, or ready to go at the end of this turn of the loop.
    """

    def __init__(self, backlog: int) -> None:
        self.batch = Batch(1)
        """The next commit. Whoever adds to it must `hold` a message, or `ask`."""
        self.stored = 0
        """The `seq` of the last batch on disk."""
        self.heads: dict[Unsaved, None] = {}
        """Rooms whose head changed. Each is encoded once, as the batch is sealed."""
        self.backlog = backlog
        self.stalled = False
        """The store has not answered for a while."""
        self.wanted = asyncio.Event()
        self._asked = False
        self._held: defaultdict[Attendee, list[Message]] = defaultdict(list)
        self._flying: Mail = {}
        self._ready: defaultdict[Attendee, list[Message]] = defaultdict(list)
        self._callbacks: list[Callable[[Receipt], None]] = []
        self._loop = asyncio.get_running_loop()

    def check_room(self) -> None:
        """Raises `busy` unless more can be stored."""
        if self.stalled or len(self.batch.saves) >= self.backlog:
            raise Refusal("busy", "The server cannot store anything just now. Try again shortly.")

    def check_waiting(self, attendee: Attendee, most: int) -> None:
        """Raises `busy` once so many messages for an attendee wait behind a stalled store."""
        if self.stalled:
            waiting = len(self._held.get(attendee, ())) + len(self._flying.get(attendee, ()))
            if waiting >= most:
                self.check_room()

    def ask(self) -> None:
        self._asked = True
        self.wanted.set()

    def save(self, save: Save) -> None:
        self.batch.saves.append(save)
        if not self._asked:
            self.ask()

    def hold(self, message: Message, attendees: Iterable[Attendee]) -> None:
        """Sends once all that has happened so far is stored."""
        held = self._held
        for attendee in attendees:
            held[attendee].append(message)
        if not self._asked:
            self.ask()

    def fence(self, attendee: Attendee) -> None:
        """What is sent to this attendee next waits as if it were held."""
        self._held.setdefault(attendee, [])
        if not self._asked:
            self.ask()

    def send(self, message: Message, attendees: Iterable[Attendee]) -> None:
        """Sends what depends on nothing stored: at once, unless an earlier message waits."""
        ready, held, flying = self._ready, self._held, self._flying
        if not ready:
            self._loop.call_soon(self.flush)
        if not (held or flying):
            for attendee in attendees:
                ready[attendee].append(message)
            return
        for attendee in attendees:
            box = held if attendee in held else flying if attendee in flying else ready
            box[attendee].append(message)

    def send_now(self, message: Message, attendees: Iterable[Attendee]) -> None:
        """Overtakes what waits, as `busy` must."""
        if not self._ready:
            self._loop.call_soon(self.flush)
        for attendee in attendees:
            self._ready[attendee].append(message)

    def chat(self, message: Message, attendees: Iterable[Attendee]) -> None:
        """As `send`, but an outage of the store neither silences it nor lets it pile up."""
        (self.send_now if self.stalled else self.send)(message, attendees)

    def after(self, callback: Callable[[Receipt], None]) -> None:
        """Calls back once the open batch is stored and its messages are sent."""
        self._callbacks.append(callback)
        self.ask()

    def flush(self) -> None:
        ready, self._ready = self._ready, defaultdict(list)
        for attendee, messages in ready.items():
            attendee.outlet.deliver(messages)

    def seal(self) -> Sealed:
        heads, self.heads = self.heads, {}
        for room in heads:
            room.save_head()
        sealed = Sealed(self.batch, self._callbacks)
        self.batch = Batch(self.batch.seq + bool(self.batch))
        self._callbacks = []
        self._flying, self._held = self._held, defaultdict(list)
        self._asked = False
        self.wanted.clear()
        return sealed

    def withdraw(self) -> Mail:
        """Takes back all that waits for the store, which will now never have it."""
        mail, self._flying = self._flying, {}
        for attendee, messages in self._held.items():
            mail.setdefault(attendee, []).extend(messages)
        self._held.clear()
        self.heads.clear()
        return mail

    def release(self, sealed: Sealed, receipt: Receipt) -> None:
        if sealed.batch:
            self.stored = sealed.batch.seq
        if self._ready:
            self.flush()
        mail, self._flying = self._flying, {}
        for attendee, messages in mail.items():
            if messages:
                attendee.outlet.deliver(messages)
        for callback in sealed.callbacks:
            self._loop.call_soon(callback, receipt)
