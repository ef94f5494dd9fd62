"""A whole hall with no sockets, on real SQLite, for tests in virtual time.

@pytest.mark.virtual
async def test_something(halls):
    async with halls(TicTacToe, grace=5) as hall:
        ann, bob = await seated(hall, "tictactoe", 2)
        await ann.act("place", cell=4)
"""

import asyncio
import itertools
import json
from contextlib import asynccontextmanager

import pytest

from playhall.games import GAMES
from playhall.hall.hall import Hall
from playhall.hall.settings import Settings
from playhall.protocol.errors import Refusal
from playhall.protocol.requests import Auth, decode_request
from playhall.store import Store, StoreError


async def settle():
    """Lets what is under way be stored and delivered."""
    await asyncio.sleep(0.01)


class Visitor:
    """A client that records all it is sent. `log` holds (name, payload), with "ack" for acks."""

    def __init__(self, hall, address=None, credentials=None, **auth):
        self.congested = False
        self.log = []
        self.bytes = b""
        self.closed = False
        self.rejection = None
        self._acks = {}
        self._replies = itertools.count(1)
        self.connection = hall.connect(self, Auth(**auth), address, credentials)

    def accept(self):
        pass

    def reject(self, why):
        self.rejection = why

    def close(self):
        self.closed = True

    def deliver(self, messages):
        for message in messages:
            payload = json.loads(message.data)
            self.bytes += message.data
            self.log.append((message.name.decode() or "ack", payload))
            if message.reply:
                self._acks.pop(message.reply).set_result(payload)

    def send(self, request, /, **body):
        """Sends at once, and returns a future of the ack."""
        reply = b"%d" % next(self._replies)
        future = self._acks[reply] = asyncio.get_running_loop().create_future()
        try:
            self.connection.request(decode_request(request, json.dumps(body).encode()), reply)
        except Refusal as why:
            self.connection.refuse(request, reply, why)
        return future

    async def ask(self, request, /, **body):
        """The ack, whatever it says."""
        answer = await asyncio.wait_for(self.send(request, **body), 60)
        await asyncio.sleep(0)
        return answer

    async def do(self, request, /, **body):
        """The ack, which must be ok."""
        answer = await self.ask(request, **body)
        assert answer["ok"], answer
        return answer

    async def error(self, request, /, **body):
        """The code of the refusal that must come."""
        answer = await self.ask(request, **body)
        assert not answer["ok"], answer
        return answer["error"]

    async def act(self, action, /, **args):
        return await self.do("act", action=action, args=args)

    def drop(self):
        self.connection.close()

    def all(self, name):
        return [payload for kind, payload in self.log if kind == name]

    def last(self, name):
        return next((payload for kind, payload in reversed(self.log) if kind == name), None)

    @property
    def id(self):
        return self.last("welcome")["player"]["id"]

    @property
    def token(self):
        return self.last("welcome")["token"]

    @property
    def room(self):
        return self.last("room")

    @property
    def view(self):
        return self.last("state")["view"]


async def visit(hall, name=None, **auth):
    visitor = Visitor(hall, name=name, **auth)
    await settle()
    return visitor


async def seated(hall, game, count=2, **options):
    """New guests in one new room, in seat order."""
    visitors = [Visitor(hall, name=f"Player {n}") for n in range(count)]
    code = (await visitors[0].do("create", game=game, options=options))["code"]
    for visitor in visitors[1:]:
        await visitor.do("join", code=code)
    await settle()
    return visitors


def break_store(hall):
    """Every commit fails, until the function that this returns is called."""
    commit, broken = hall.store.commit, [True]

    def flaky(batch):
        if broken:
            raise StoreError("The disk is full.")
        return commit(batch)

    hall.store.commit = flaky
    return broken.clear


@pytest.fixture
def halls(tmp_path):
    """Opens a hall on this test's store. Opening it again is a restart."""

    @asynccontextmanager
    async def open_hall(*games, hooks=None, **settings):
        chosen = Settings(**settings)
        url = f"sqlite:///{tmp_path / 'hall.db'}"
        store = Store(url, replay_days=chosen.replay_days, token_days=chosen.token_days)
        async with Hall(games or GAMES, store, chosen, hooks, inline=True).running() as hall:
            yield hall

    return open_hall
