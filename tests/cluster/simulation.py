"""Three nodes under play, while anything fails. The same seed gives the same run."""

import asyncio
import secrets
import time
from contextlib import ExitStack
from itertools import count
from random import Random
from unittest.mock import patch

from playhall.hall.cluster import cluster
from tests.cluster.audit import Witness, audit
from tests.cluster.ledger import Ledger
from tests.cluster.world import LEASE, World
from tests.support.coroutines import VirtualLoop
from tests.support.hall import Visitor

PLAYERS, FAULTS = 6, 5


class Gone(Exception):
    """The player's connection has ended."""


class Client(Visitor):
    def __init__(self, node, **auth):
        self.node = node
        node.context.run(super().__init__, node.hall, **auth)

    @property
    def gone(self):
        return self.node.dead or self.node.task.done() or self.closed or self.rejection

    def deliver(self, messages):
        if not self.node.dead:
            super().deliver(messages)

    async def request(self, name, **body):
        """Every request gets an answer, as long as its connection lasts."""
        while self.node.paused is not None:
            await asyncio.sleep(0.2)
        if self.gone or not self.node.hall.open:
            raise Gone
        answer = self.node.context.run(self.send, name, **body)
        for _ in range(120):
            await asyncio.wait([answer], timeout=1)
            if answer.done():
                return answer.result()
            if self.gone:
                raise Gone
        raise AssertionError(f"`{name}` was never answered")

    @property
    def place(self):
        """The room that it was last told it is in."""
        last = next((entry for entry in reversed(self.log) if entry[0] in ("room", "left")), None)
        return last[1] if last and last[0] == "room" else None


class Player:
    def __init__(self, simulation, number):
        self.simulation = simulation
        self.random = Random(simulation.random.random())
        self.numbered = number % 3 != 0
        self.auth = {"name": f"Player {number}"}
        self.client = None
        self.marks = (f"{number}-{n}" for n in count())
        self.ids = count(1)
        self.moves = 0

    async def run(self):
        while not self.simulation.over:
            try:
                await self.step()
            except Gone:
                if self.client.node.hall.open:
                    self.client.node.later(self.client.drop)
                self.client = None
            await asyncio.sleep(self.random.uniform(0, 0.8))

    async def connect(self):
        nodes = [n for n in self.simulation.living() if n.paused is None]
        if nodes:
            self.client = client = Client(self.random.choice(nodes), **self.auth)
            self.simulation.clients.append(client)
            while not client.last("welcome"):
                if client.gone:
                    raise Gone
                await asyncio.sleep(0.1)
            self.auth = {"token": client.token}

    async def step(self):
        client, roll = self.client, self.random.random()
        if client is None or (roll < 0.01 and not self.simulation.calm):
            # The old connection, if there is one, is left for the cluster to close.
            await self.connect()
            return
        if client.gone:
            raise Gone
        room = client.place
        if room is not None and room["phase"] == "playing" and room["you"] is not None:
            mark, number = next(self.marks), next(self.ids) if self.numbered else None
            answer = await client.request("act", action="mark", args={"text": mark}, id=number)
            if answer["ok"]:
                self.simulation.witness.acknowledged.append(mark)
                self.moves += 1
        elif room is not None and room["phase"] == "waiting":
            if roll < 0.3:
                await client.request("leave")
        elif room is not None and roll < 0.2:
            await client.request("rematch", accept=True)
        elif roll < 0.7:
            await client.request("queue", game="ledger", ranked=True)
        elif rooms := (await client.request("rooms", watchable=roll > 0.95)).get("rooms"):
            await client.request("join", code=rooms[0]["code"], spectate=roll > 0.95)
        else:
            await client.request("create", game="ledger")


class Simulation:
    def __init__(self, folder, seed):
        self.world = World(folder, seed)
        self.random = Random(seed)
        self.witness = Witness()
        self.clients = []
        self.calm = self.over = False

    def living(self):
        return [node for node in self.world.nodes if node.hall.open and not node.dead]

    async def start(self):
        down, self.world.store_down = self.world.store_down, False
        await self.world.start(Ledger, grace=120)
        self.world.store_down = down

    async def fault(self):
        world, random = self.world, self.random
        node, seconds = random.choice(self.living()), random.uniform(0.1, 2.5 * LEASE)
        target, switch, level = random.choice(
            [
                (node, "kill", None),
                (node, "stop", None),
                (node, "pause", None),
                (node, "pause", None),
                (node, "unplugged", True),
                (node, "store_down", True),
                (world, "bus_down", True),
                (world, "store_down", True),
                (world, "loss", 0.1),
                (world, "flakiness", 0.02),
            ]
        )
        if level is not None:
            setattr(target, switch, level)
            await asyncio.sleep(seconds)
            setattr(target, switch, 0)
        elif switch == "pause":
            node.pause()
            await asyncio.sleep(seconds)
            node.resume()
        else:
            await node.stop() if switch == "stop" else node.kill()
            await self.start()

    async def run(self):
        async with self.world.running(), asyncio.TaskGroup() as tasks:
            for _ in range(3):
                await self.start()
            players = [Player(self, number) for number in range(PLAYERS)]
            playing = [tasks.create_task(player.run()) for player in players]
            async with asyncio.TaskGroup() as faults:
                for _ in range(FAULTS):
                    await asyncio.sleep(self.random.uniform(0.5, LEASE))
                    faults.create_task(self.fault())
            self.calm = True
            await self.until_all_move(players)
            self.over = True
            await asyncio.wait(playing)
            await asyncio.sleep(2 * LEASE)
            self.check_agreement()
        for client in self.clients:
            self.witness.read(client.log)

    async def until_all_move(self, players):
        before = [player.moves for player in players]
        for _ in range(120):
            await asyncio.sleep(1)
            if all(player.moves > moves for player, moves in zip(players, before, strict=True)):
                return
        raise AssertionError("a player can no longer play")

    def check_agreement(self):
        nodes, sql = self.living(), self.world.sql
        assert not any(node.hall.problems() for node in nodes)
        owned = [(code, node.name) for node in nodes for code in node.hall.owner.rooms]
        assert sorted(owned) == sql("SELECT code, node FROM rooms ORDER BY 1"), "not one owner each"
        seats = [(p, room.room.id) for node in nodes for p, room in node.hall.owner.seats.items()]
        assert sorted(seats) == sql("SELECT player, room FROM seats ORDER BY 1"), "not one seat"
        connected = {p: c for node in nodes for p, c in node.hall.gateway.connections.items()}
        assert len(connected) == sum(len(node.hall.gateway.connections) for node in nodes)
        listed = {code: e for node in nodes for code, e in node.hall.desks.listings.own.items()}
        assert all(node.hall.desks.listings.entries == listed for node in nodes), "a stale listing"
        for node in nodes:
            for player, room in node.hall.owner.seats.items():
                if player in connected:
                    client = connected[player].outlet
                    assert client.place and client.place["code"] == room.code, "a lost player"
                    assert room.match is None or client.view == room.match.frame.game.marks


def simulate(folder, seed):
    """Returns all that the clients were sent."""
    random, simulation = Random(seed), Simulation(folder, seed)
    with asyncio.Runner(loop_factory=VirtualLoop) as runner, ExitStack() as patches:
        now, ticks = runner.get_loop().time, count()
        for owner, name, value in (
            (secrets, "token_bytes", random.randbytes),
            (secrets, "randbits", random.getrandbits),
            (time, "time", lambda: 4e9 + now()),
            (time, "time_ns", lambda: int((4e9 + now()) * 1e9) + 1000 * next(ticks)),
            # So that some rooms are placed away from their players.
            (cluster, "SLACK_SEATS", 2),
        ):
            patches.enter_context(patch.object(owner, name, value))
        runner.run(simulation.run())
    audit(f"sqlite:///{simulation.world.path}", simulation.witness)
    return [client.log for client in simulation.clients]
