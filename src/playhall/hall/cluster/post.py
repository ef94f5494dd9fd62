"""Notes between nodes, in numbered envelopes: at most one for each peer and turn of the loop.

Nothing is sent twice. Two nodes share an *era*, in which each gets the other's notes in order and
with none missing. Whoever sees a gap, or hears nothing, begins the next era, and both are told.
"""

import asyncio
import logging
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from playhall.bus import Bus

log = logging.getLogger("playhall")

SPACING = 0.002
"""The least time between two envelopes to a peer. One costs as much as a move."""
TICKS = 10
"""In one lease. Time is counted in ticks, so that a node which stalls blames nobody else."""


class Note(Struct, array_like=True, tag=True, gc=False):
    """Sent by position, and to other versions of Playhall: add fields last, with a default.

    A node skips the kinds of note that it does not know.
    """


class Beat(Note):
    load: int
    """Taken seats."""
    rooms: int
    ready: bool
    versions: dict[str, int]
    """Of each game that the node serves."""


class Bye(Note):
    """The sender has answered every request that it carried out."""


class _Envelope(Struct, array_like=True, gc=False):
    sender: str
    era: int
    number: int
    notes: Raw


N = TypeVar("N", bound=Note)

_encode = msgspec.msgpack.Encoder().encode
_open = msgspec.msgpack.Decoder(_Envelope).decode


class Peer:
    """Another node, or this one: a note to oneself takes the same way, short of the bus."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.era = self.sent = self.received = 0
        self.notes: list[Note] = []
        """The next envelope. It is a new list after each one."""
        self.up = False
        """It has been heard in this era."""
        self.silence = 0
        self.left = False
        self.beat = Beat(0, 0, False, {})

    @property
    def silent(self) -> bool:
        return self.silence >= TICKS // 2


class Post:
    def __init__(self, node: str, bus: Bus, beat: Callable[[], Beat]) -> None:
        self.bus = bus
        self.me = Peer(node)
        self.me.up, self.me.beat = True, beat()
        self.peers = {node: self.me}
        self.on_up: list[Callable[[Peer], None]] = []
        self.on_down: list[Callable[[Peer], None]] = []
        """The era has ended. What was sent in it may or may not have arrived."""
        self._beat = beat
        self._handlers: dict[type[Note], Callable[[Peer, Any], None]] = {}
        self._due: list[Peer] = []
        self._flushed = 0.0
        self._loop = asyncio.get_running_loop()
        self.on(Beat, self._on_beat)
        self.on(Bye, self._on_bye)

    def on(self, kind: type[N], handler: Callable[[Peer, N], None]) -> None:
        self._handlers[kind] = handler
        union: Any = reduce(operator.or_, self._handlers)
        self._decode = msgspec.msgpack.Decoder(list[union]).decode

    def _read(self, notes: Raw) -> Any:
        try:
            return self._decode(notes)
        except msgspec.ValidationError:
            known = [kind.__struct_config__.tag for kind in self._handlers]
            plain = msgspec.msgpack.decode(notes, type=list[list[Any]])
            return self._decode(_encode([note for note in plain if note and note[0] in known]))

    def meet(self, name: str) -> Peer:
        if name not in self.peers:
            self.peers[name] = Peer(name)
            self.send(self.peers[name], self._beat())
        return self.peers[name]

    def others(self) -> list[Peer]:
        """Those that can be reached."""
        return [peer for peer in self.peers.values() if peer.up and peer is not self.me]

    def send(self, peer: Peer, note: Note) -> None:
        if not peer.notes:
            if not self._due:
                self._loop.call_at(self._flushed + SPACING, self.flush)
            self._due.append(peer)
        peer.notes.append(note)

    def broadcast(self, note: Note) -> None:
        for peer in self.others():
            self.send(peer, note)

    def flush(self) -> None:
        due, self._due, self._flushed = self._due, [], self._loop.time()
        for peer in due:
            notes, peer.notes = peer.notes, []
            if notes:
                data = _encode((self.me.name, peer.era, peer.sent, notes))
                peer.sent += 1
                if peer is self.me:
                    self._loop.call_soon(self.receive, data)
                else:
                    self.bus.send(peer.name, data)

    def receive(self, data: bytes) -> None:
        try:
            envelope = _open(data)
            notes = self._read(envelope.notes)
        except msgspec.DecodeError as error:
            log.error("A message on the bus cannot be read: %s", error)
            return
        peer = self.peers.get(envelope.sender) or self.meet(envelope.sender)
        if envelope.era < peer.era:
            return
        if envelope.era > peer.era:
            self._begin(peer, envelope.era)
        peer.silence = 0
        if envelope.number != peer.received:
            self.reset(peer)
            return
        peer.received += 1
        handlers = self._handlers
        for note in notes:
            try:
                handlers[type(note)](peer, note)
            except Exception:
                log.exception("A %s from node %s failed.", type(note).__name__, peer.name)

    def tick(self) -> None:
        """A beat is numbered like any note, so it also shows a loss at the end of the stream."""
        beat = self.me.beat = self._beat()
        for peer in list(self.peers.values()):
            if peer is not self.me and not peer.left:
                peer.silence += 1
                if peer.up and peer.silent:
                    self.reset(peer)
                else:
                    self.send(peer, beat)

    def reset(self, peer: Peer) -> None:
        self._begin(peer, peer.era + 1)

    def _begin(self, peer: Peer, era: int) -> None:
        """Every era opens with a beat."""
        peer.era, peer.sent, peer.received, peer.notes = era, 0, 0, []
        self.send(peer, self._beat())
        self._fall(peer)

    def _fall(self, peer: Peer) -> None:
        if peer.up:
            peer.up = False
            for listener in self.on_down:
                listener(peer)

    def _on_beat(self, peer: Peer, beat: Beat) -> None:
        peer.beat = beat
        if not peer.up and not peer.left:
            peer.up = True
            for listener in self.on_up:
                listener(peer)

    def _on_bye(self, peer: Peer, bye: Bye) -> None:
        peer.left = True
        self._fall(peer)
