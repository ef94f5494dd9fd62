"""A real hall without sockets, and the scripts that three clients play against it.

A script has one line for each step. Its first byte names the client: after `a`, `b` or `c` the
hall has time to answer, and after `A`, `B` or `C` it has none. The rest is a packet, or `b` and
binary data, or `w` to wait, or `x` to drop the link. A client whose link has ended opens another.
`$C`, `$T` and `$I` stand for the last code, token and player id that the server sent.
"""

import asyncio
import atexit
import json
import re
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from unittest.mock import patch

from argon2 import PasswordHasher

from fuzz.watch import LOOP, quiet
from playhall.games import GAMES
from playhall.hall.hall import Hall
from playhall.hall.settings import Settings
from playhall.server.access import Peer
from playhall.server.link import Link
from playhall.server.sockets import Sockets
from playhall.store import Store
from playhall.wire.websocket import unframe

# A link's rate goes by the real clock, so only its burst is within a script's reach.
SETTINGS = Settings(
    message_bytes=1024,
    message_depth=6,
    message_rate=1,
    message_burst=24,
    grace=0.1,
    bot_wait=0.1,
    finished_seconds=1,
)

_NO_WAITING = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF"
_PACKET = re.compile(r"4([0-4])(?:/[^,]*,)?(\d*)(.*)", re.DOTALL).fullmatch
_ASKS = re.compile(rb"42(\d+)\[").match
_MARKS = {
    b"$C": re.compile(rb'"(?:code|roomID|gameId)":"(\w+)"'),
    b"$T": re.compile(rb'"token":"([^"]+)"'),
    b"$I": re.compile(rb'"player":\{"id":"([^"]+)"'),
}


def no_constant(name):
    raise ValueError(f"{name} is not JSON.")


class Client:
    """The transport of one link. It judges what it got later, outside the server's calls."""

    def __init__(self, application, marks):
        self.packets, self.code, self.joined = [], None, False
        self.unanswered = Counter()
        self._marks = marks
        self.link = Link(self, SETTINGS, None, lambda link: None)
        self.link.session = Sockets(application, self.link, Peer(None, {}))

    def write(self, frames):
        for packet, _ in unframe(frames) if self.code is None else ():
            self.packets.append(packet)
            if packet.startswith((b"40", b"41")):
                self.joined = packet.startswith(b"40")
                self.unanswered.clear()
            elif packet.startswith(b"43"):
                self.unanswered[packet[2 : packet.find(b"[")]] -= 1
            for mark, pattern in _MARKS.items():
                if found := pattern.search(packet):
                    self._marks[mark] = found[1]

    def unsent(self):
        return 0

    def close(self, code, reason):
        self.code = self.code or code

    def abort(self):
        self.close(1006, "")

    def send(self, packet):
        if len(packet) > SETTINGS.message_bytes:
            self.link.oversized()
        elif packet.startswith(b"b"):
            self.link.receive_binary(packet[1:])
        else:
            if packet.startswith(b"41"):
                self.joined = False
            elif asks := _ASKS(packet):
                self.unanswered[asks[1]] += 1
            self.link.receive(packet)

    def judge(self, acks):
        for packet in set(self.packets):
            text = packet.decode()
            if not text.startswith("3"):
                kind, _, data = _PACKET(text).groups()
                if kind != "1":
                    json.loads(data, parse_constant=no_constant)
        if acks and self.joined and self.code is None:
            assert not +self.unanswered, (self.unanswered, self.packets)


class House:
    """One hall serves all scripts, since opening one takes as long as a hundred of them."""

    def __init__(self, games=()):
        self._stack = AsyncExitStack()
        self.hall = LOOP.run_until_complete(self._open(list(dict.fromkeys([*GAMES, *games]))))
        atexit.register(lambda: LOOP.run_until_complete(self._stack.aclose()))

    async def _open(self, games):
        cheap = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
        self._stack.enter_context(patch("playhall.hall.players.passwords._HASHER", cheap))
        self._stack.enter_context(patch("playhall.store.sqlite._PRAGMAS", _NO_WAITING))
        store = Store(f"sqlite:///{self._stack.enter_context(tempfile.TemporaryDirectory())}/db")
        hall = Hall(games, store, SETTINGS, inline=True)
        return await self._stack.enter_async_context(hall.running())

    def make(self, application):
        async def inside():
            return application(self.hall)

        return LOOP.run_until_complete(inside())

    def play(self, script, applications, acks=False):
        """`applications` are those of the three clients. With `acks`, each request needs one."""
        with quiet():
            return LOOP.run_until_complete(self._play(script, applications, acks))

    async def _play(self, script, applications, acks):
        marks, clients, everyone = {}, {}, []
        for line in filter(None, script.decode(errors="ignore").encode().split(b"\n")[:60]):
            who, packet = (line[0] % 32 - 1) % 3, line[1:]
            if who not in clients or clients[who].link.closed:
                clients[who] = Client(applications[who], marks)
                everyone.append(clients[who])
            for mark, value in marks.items():
                packet = packet.replace(mark, value)
            if packet == b"x":
                clients[who].link.abort()
            elif packet == b"w":
                await asyncio.sleep(0.3)
            else:
                clients[who].send(packet)
            if line[0] & 32:
                await asyncio.sleep(0.005)
        await asyncio.sleep(0.05)
        for client in everyone:
            client.judge(acks)
            client.link.abort()
        await asyncio.sleep(SETTINGS.grace + 0.02)
        assert not self.hall.gateway.connections
        # A game may have a longer grace of its own.
        for room in list(self.hall.owner.rooms.values()):
            room.close("The script has ended.")
        assert not self.hall.owner.seats
        await self.hall.committer.settled()
        return everyone
