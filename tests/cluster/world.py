"""Several real halls on one virtual clock, with a bus and a store that fail on demand.

The store is one SQLite file, which here lets every node in, and tells the loop's time.
"""

import asyncio
import sqlite3
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from contextvars import Context, ContextVar
from random import Random

from playhall.games import GAMES
from playhall.hall.hall import Hall
from playhall.hall.settings import Settings
from playhall.store import Store
from playhall.store.sqlite import Sqlite

LEASE = 5


class SharedSqlite(Sqlite):
    def __init__(self, node):
        super().__init__(node.world.path)
        self.node = node
        self._time = asyncio.get_running_loop().time

    def connect(self, *, patient=False):
        self.node.check_store()
        connection = sqlite3.connect(self.path, timeout=0, isolation_level=None)
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        connection.create_function("julianday", 1, lambda _: 2440587.5 + self._time() / 86400)
        return connection

    def cursor(self):
        cursor = self.connect().cursor(FailingCursor)
        cursor.node = self.node
        return cursor

    def reserve(self):
        return False


class FailingCursor(sqlite3.Cursor):
    """A statement may fail before it has taken effect, or after."""

    def execute(self, sql, parameters):
        try:
            self.node.check_store()
            super().execute(sql, parameters)
            self.node.check_store()
        except sqlite3.Error:
            self.close()  # Or its locks would outlast its connection.
            raise


class Wire:
    """One node's end of the bus."""

    def __init__(self, node):
        self.node = node
        self._arrivals = defaultdict(float)

    @property
    def problem(self):
        return "The bus is down." if self.node.unplugged or self.node.world.bus_down else None

    @asynccontextmanager
    async def running(self, name, receive):
        def hear(data):
            if not self.problem and not self.node.dead:
                self.node.later(receive, data)

        self.node.world.listeners[name] = hear
        try:
            yield
        finally:
            del self.node.world.listeners[name]

    def send(self, name, data):
        world, loop = self.node.world, asyncio.get_running_loop()
        world.envelopes.append(data)
        if not self.problem and not self.node.dead and world.random.random() >= world.loss:
            due = max(self._arrivals[name] + 1e-6, loop.time() + world.random.uniform(0, 0.002))
            self._arrivals[name] = due
            loop.call_at(due, world.deliver, name, data, context=Context())


NODE = ContextVar("node", default=None)


class Node:
    """All that a hall schedules carries its node in its context, so that it can be paused."""

    def __init__(self, world, name, games, hooks, settings):
        self.world, self.name = world, name
        self.dead = self.unplugged = self.store_down = False
        self.paused = None
        """While paused, what would have run."""
        self.context = Context()
        self.context.run(NODE.set, self)
        store = Store(f"sqlite:///{world.path}", lease_seconds=LEASE, node=name)
        store.backend = store.writer._backend = SharedSqlite(self)
        bus = Wire(self) if name else None
        self.hall = Hall(
            games, store, settings, hooks, bus=bus, inline=True, entropy=world.random.randbytes
        )
        self._ready, self._stop = asyncio.Event(), asyncio.Event()
        self.task = asyncio.create_task(self._run(), context=self.context.copy())

    async def _run(self):
        try:
            async with self.hall.running():
                self._ready.set()
                await self._stop.wait()
        finally:
            self._ready.set()

    def check_store(self):
        world = self.world
        flake = world.flakiness and self.hall.open and world.random.random() < world.flakiness
        if self.dead or self.store_down or world.store_down or flake:
            raise sqlite3.OperationalError("the network is down")

    def later(self, function, *args):
        asyncio.get_running_loop().call_soon(function, *args, context=self.context)

    def pause(self):
        self.paused = self.paused or []

    def resume(self):
        handles, self.paused = self.paused or [], None
        self.world.loop._ready.extend(handles)

    def kill(self):
        """Nothing that it does from now on reaches the store, the bus or a client."""
        self.dead = True
        self.resume()
        self._stop.set()

    async def stop(self):
        self.resume()
        self._stop.set()
        await self.task


class World:
    def __init__(self, folder, seed=0):
        self.path = str(folder / "hall.db")
        self.random = Random(seed)
        self.listeners = {}
        self.nodes = []
        self.envelopes = []
        self.bus_down = self.store_down = False
        self.loss = self.flakiness = 0

    async def start(self, *games, hooks=None, lone=False, **settings):
        name = None if lone else f"n{len(self.nodes):03}"
        node = Node(self, name, games or GAMES, hooks, Settings(**settings))
        self.nodes.append(node)
        await node._ready.wait()
        if node.task.done():
            self.nodes.remove(node)
            node.task.result()
        return node

    async def halls(self, count, *games, **settings):
        nodes = [await self.start(*games, **settings) for _ in range(count)]
        await asyncio.sleep(1)
        return [node.hall for node in nodes]

    def deliver(self, name, data):
        if hear := self.listeners.get(name):
            hear(data)

    def node(self, hall):
        return next(node for node in self.nodes if node.hall is hall)

    def sql(self, statement):
        connection = sqlite3.connect(self.path)
        try:
            return connection.execute(statement).fetchall()
        finally:
            connection.close()

    @asynccontextmanager
    async def running(self):
        self.loop, run = asyncio.get_running_loop(), asyncio.Handle._run

        def run_unless_paused(handle):
            node = handle._context.get(NODE)
            if node is None or node.paused is None:
                run(handle)
            else:
                node.paused.append(handle)

        asyncio.Handle._run = run_unless_paused
        try:
            yield self
        finally:
            self.bus_down = self.store_down = False
            for node in self.nodes:
                with suppress(asyncio.CancelledError):
                    await node.stop()
            asyncio.Handle._run = run
