"""Whole halls under any sequence of requests, drops, waits, outages and crashes."""

import asyncio
import logging
import tempfile
from collections import Counter
from contextlib import AsyncExitStack

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from playhall import Character, Game, Move, action, require
from playhall.games import GAMES
from playhall.hall.hall import Hall
from playhall.hall.settings import Settings
from playhall.store import Store
from tests.support.coroutines import VirtualLoop
from tests.support.hall import Visitor, break_store


class Count(Game):
    """Takes every path through a room: picks, teams, late joiners, spectators and bots."""

    name = "count"
    seats = (2, 3)
    teams = 2
    characters = (Character("a"), Character("b", capacity=2))
    spectators = True
    late_join = True
    replace_leavers = True

    total: int = 0

    @action
    def add(self, ctx, seat, by: int) -> None:
        require(by, "Add something.")
        self.total += 1
        if by == 2:
            ctx.eject(max(ctx.players), "Picked on.")
        if self.total == 3:
            ctx.finish(scores={seat: 1})

    def view(self, seat) -> int:
        return self.total

    @staticmethod
    def bot(view, seat, random):
        return Move("add", by=1) if view == 1 else None


PLAYERS = 4
who = st.integers(0, PLAYERS - 1)
games = st.sampled_from(["tictactoe", "rps", "count", "count", "arena"])
SIMPLE = st.sampled_from(
    [
        *((name, {}) for name in ("leave", "ready", "start", "add_bot", "resync", "unqueue")),
        *((name, {}) for name in ("lobby", "rooms", "create_party", "leave_party", "history")),
        *(("rematch", {"accept": accept}) for accept in (True, True, False)),
        *(("pick", {"character": character}) for character in "ab"),
        *(("kick", {"seat": seat}) for seat in (0, 1)),
        ("say", {"text": "hi"}),
        ("rename", {"name": "New"}),
    ]
)


class Errors(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.records = []

    def emit(self, record):
        if "Cannot store moves" not in record.getMessage():
            self.records.append(self.format(record))


class Halls(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.runner = asyncio.Runner(loop_factory=VirtualLoop)
        self.errors = Errors()
        logging.getLogger().addHandler(self.errors)
        self.stack = AsyncExitStack()
        self.players = []
        self.unanswered = []

    def teardown(self):
        self.runner.run(self.stack.aclose())
        self.runner.close()
        logging.getLogger().removeHandler(self.errors)
        self.folder.cleanup()

    def wait(self, seconds=0.05):
        self.runner.run(asyncio.sleep(seconds))

    def call(self, function, *args, **named):
        async def on_the_loop():
            return function(*args, **named)

        return self.runner.run(on_the_loop())

    def open(self):
        store = Store(f"sqlite:///{self.folder.name}/hall.db")
        limits = Settings(grace=3, finished_seconds=6, waiting_seconds=9, bot_wait=4)
        self.hall = Hall([*GAMES, Count], store, limits, inline=True)
        self.runner.run(self.stack.enter_async_context(self.hall.running()))

    def send(self, player, request, **body):
        visitor = self.players[player]
        if not visitor.connection.closed:
            self.unanswered.append((visitor, self.call(visitor.send, request, **body)))

    def place(self, player):
        """The room and view that this player believes to be in."""
        room = view = None
        for name, payload in self.players[player].log:
            if name == "left":
                room = view = None
            elif name == "room":
                view = view if room and room["match"] == payload["match"] else None
                room = payload
            elif name == "state":
                view = payload["view"]
        return room, view

    @initialize(game=games)
    def start(self, game):
        self.open()
        self.players = [self.call(Visitor, self.hall, name="P") for _ in range(PLAYERS)]
        self.wait()
        self.tokens = [player.token for player in self.players]
        self.play_together(0, 1, game)

    @rule(host=who, guest=who, game=games)
    def play_together(self, host, guest, game):
        self.send(host, "create", game=game)
        self.wait()
        self.join(guest, host, False)
        for player in (host, guest):
            self.send(player, "pick", character="b")
            self.send(player, "ready")

    @rule(player=who, game=games, screen=st.booleans())
    def create(self, player, game, screen):
        self.send(player, "create", game=game, screen=screen)

    @rule(player=who, friend=who, spectate=st.booleans())
    def join(self, player, friend, spectate):
        if room := self.players[friend].room:
            self.send(player, "join", code=room["code"], spectate=spectate)

    @rule(player=who, friend=who)
    def join_party(self, player, friend):
        if party := self.players[friend].last("party"):
            self.send(player, "join_party", code=party["code"] or "")

    @rule(player=who, game=games, ranked=st.booleans())
    def queue(self, player, game, ranked):
        self.send(player, "queue", game=game, ranked=ranked)

    @rule(requests=st.lists(st.tuples(who, SIMPLE), min_size=1, max_size=4))
    def ask(self, requests):
        for player, (name, body) in requests:
            self.send(player, name, **body)

    @rule(moves=st.lists(st.tuples(who, st.integers(0, 8)), min_size=1, max_size=12))
    def play(self, moves):
        for player, number in moves:
            name, args = {
                "tictactoe": ("place", {"cell": number}),
                "rps": ("throw", {"hand": ("rock", "paper", "scissors")[number % 3]}),
                "arena": ("steer", {"dx": number % 3 - 1, "dy": 0}),
            }.get((self.players[player].room or {}).get("game"), ("add", {"by": number % 3}))
            self.send(player, "act", action=name, args=args)

    @rule(player=who)
    def drop(self, player):
        self.call(self.players[player].drop)

    @rule(player=who)
    def connect(self, player):
        self.players[player] = self.call(Visitor, self.hall, token=self.tokens[player])

    @rule(seconds=st.sampled_from([1, 4, 7]))
    def let_time_pass(self, seconds):
        self.wait(seconds)

    @rule(seconds=st.sampled_from([0.5, 3]), player=who)
    def outage(self, seconds, player):
        mend = break_store(self.hall)
        self.send(player, "leave")
        self.wait(seconds)
        mend()
        self.wait(0.5)

    @rule(player=who)
    def crash(self, player):
        """What was seen is there afterwards; a request that was never stored left no trace."""
        before = [
            (None, None) if visitor.connection.closed else self.place(n)
            for n, visitor in enumerate(self.players)
        ]
        break_store(self.hall)
        self.hall.store.hand_over = lambda: None
        self.send(player, "leave")
        self.runner.run(self.stack.aclose())
        self.errors.records = [r for r in self.errors.records if "Stopping without" not in r]
        self.unanswered = []
        self.open()
        for n in range(PLAYERS):
            self.connect(n)
        self.wait()
        for n, (room, view) in enumerate(before):
            if room and room["you"] is not None:
                now, seen = self.place(n)
                kept = ("code", "phase", "you", "match", "result", "series")
                assert [now[key] for key in kept] == [room[key] for key in kept]
                assert seen == view or room["game"] == "arena"

    @invariant()
    def all_agree(self):
        self.wait()
        assert self.errors.records == []
        assert all(done.done() or visitor.connection.closed for visitor, done in self.unanswered)
        self.unanswered = []
        rooms = self.hall.owner.rooms.values()
        kept = [(player, live) for live in rooms for player in live.room.people()]
        assert len(kept) == len(self.hall.owner.seats)
        assert dict(kept) == self.hall.owner.seats
        for live in rooms:
            facts = live.room.facts
            seats = [taken.seat for taken in facts.seats]
            assert seats == sorted(set(seats) & set(range(facts.capacity)))
            assert Counter(taken.character for taken in facts.seats)["a"] <= 1
            watching = [v for v in live.audience.viewers if v.seat is None]
            screens = [v for v in watching if v.person.id in live.room.people()]
            assert facts.spectators == len(watching) - len(screens)
        for n, visitor in enumerate(self.players):
            versions = [state["v"] for state in visitor.all("state")]
            assert versions == sorted(set(versions))
            if not visitor.connection.closed:
                room, venue = self.place(n)[0], visitor.connection.venue
                believed = room and (room["code"], room["phase"], room["you"], len(room["seats"]))
                assert believed == (
                    venue
                    and (
                        venue.code,
                        venue.room.facts.phase,
                        visitor.connection.seat,
                        len(venue.room.facts.seats),
                    )
                )


TestHalls = Halls.TestCase
TestHalls.settings = settings(
    max_examples=40,
    stateful_step_count=30,
    derandomize=True,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
