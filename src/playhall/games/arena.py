"""Arena: a drop-in world of squares that race each other for gems."""

from collections.abc import Mapping
from math import dist
from random import Random
from typing import Annotated

from playhall import Context, Game, Meta, Move, Seat, Struct, action, near, require
from playhall.games.arena_moves import (
    Direction,
    Gem,
    Leader,
    Moves,
    Square,
    World,
    bright_color,
    collect,
    free_place,
    leaders,
    scatter,
    slide,
    towards,
)

SPEED = 3
"""Pixels a tick: 180 a second."""
STEP = 20
STEP_TICKS = 7
"""A step is paid for by standing still for as long as a held key takes to go that far."""
AREA_PER_GEM = 80_000


class Rest(Struct):
    ticks: int
    next_step: tuple[int, int] | None = None


class Scene(Struct, gc=False):
    players: Mapping[Seat, Square]
    gems: Mapping[int, Gem]
    top: list[Leader]


class Arena(Game):
    """Steer your square, shoulder the others aside, and grab the gems. Come and go at any time."""

    name = "arena"
    seats = (1, 500)
    drop_in = True
    spectators = True
    grace = 10
    tick_rate = 60
    page = "arena.js"

    class Options(World):
        capacity: Annotated[int, Meta(ge=1, le=500, title="Players")] = 50
        sight: Annotated[int, Meta(ge=100, le=20_000, title="Sight, in px")] | None = None
        gems: Annotated[int, Meta(ge=0, le=500, title="Gems")] | None = None
        send_rate: Annotated[int, Meta(ge=1, le=60, title="Updates a second")] = 60

    players: dict[Seat, Square] = {}
    held: Moves = {}
    resting: dict[Seat, Rest] = {}
    gems: dict[int, Gem] = {}
    top: list[Leader] = []
    sight: int | None = None

    @classmethod
    def capacity(cls, options: Options) -> int:
        return options.capacity

    def on_start(self, ctx: Context[Options]) -> None:
        world = ctx.options
        self.sight = world.sight
        usual = min(1 + world.width * world.height // AREA_PER_GEM, 500)
        scatter(self.gems, usual if world.gems is None else world.gems, world, ctx.random)

    def on_join(self, ctx: Context[Options], seat: Seat) -> None:
        x, y = free_place(self.players.values(), ctx.options, ctx.random)
        self.players[seat] = Square(x, y, bright_color(ctx.random), ctx.players[seat].name)

    def on_drop(self, ctx: Context[Options], seat: Seat) -> None:
        self.held.pop(seat, None)
        self.resting.pop(seat, None)

    def on_leave(self, ctx: Context[Options], seat: Seat) -> None:
        self.on_drop(ctx, seat)
        del self.players[seat]
        self.top = leaders(self.players)

    @action
    def steer(self, ctx: Context[Options], seat: Seat, dx: Direction, dy: Direction) -> None:
        """Holds a direction until the next one. 1 is right, or down."""
        if dx or dy:
            self.held[seat] = dx * SPEED, dy * SPEED
        else:
            self.held.pop(seat, None)

    @action
    def step(self, ctx: Context[Options], seat: Seat, dx: Direction, dy: Direction) -> None:
        """Moves 20 px at once. Of the steps that come too soon, the last one waits its turn."""
        require(abs(dx) + abs(dy) == 1, "A step goes left, right, up or down.")
        self.resting.setdefault(seat, Rest(0)).next_step = dx * STEP, dy * STEP
        if self.resting[seat].ticks == 0:
            self.take_step(ctx, seat)

    def take_step(self, ctx: Context[Options], seat: Seat) -> None:
        if step := self.resting.pop(seat).next_step:
            self.resting[seat] = Rest(STEP_TICKS)
            self.move(ctx, {seat: step}, STEP)

    def tick(self, ctx: Context[Options], dt: float) -> None:
        moves = self.held
        if self.resting:
            moves = {seat: move for seat, move in moves.items() if seat not in self.resting}
            for seat, rest in list(self.resting.items()):
                rest.ticks -= 1
                if rest.ticks == 0:
                    self.take_step(ctx, seat)
        if moves:
            self.move(ctx, moves, SPEED)

    def move(self, ctx: Context[Options], moves: Moves, longest: int) -> None:
        slide(self.players, moves, ctx.options, longest)
        if self.gems and (taken := collect(self.players, moves, self.gems)):
            scatter(self.gems, len(self.gems) + taken, ctx.options, ctx.random)
            self.top = leaders(self.players)

    def view(self, seat: Seat | None) -> Scene:
        if self.sight is None or seat is None:
            return Scene(self.players, self.gems, self.top)
        x, y, sight = self.players[seat].x, self.players[seat].y, self.sight
        return Scene(near(self.players, x, y, sight), near(self.gems, x, y, sight), self.top)

    @staticmethod
    def bot(view: Scene, seat: Seat, random: Random) -> Move:
        """Makes for the nearest free gem, and now and then strays, which gets it round others."""
        me = view.players[seat]
        others = [other for other in view.players.values() if other is not me]
        gems = sorted(view.gems.values(), key=lambda gem: dist((gem.x, gem.y), (me.x, me.y)))
        free = (g for g in gems if all(towards(other, g.x, g.y) != (0, 0) for other in others))
        gem = next(free, None)
        if gem is None or random.random() < 0.15:
            return Move("steer", dx=random.randint(-1, 1), dy=random.randint(-1, 1))
        dx, dy = towards(me, gem.x, gem.y)
        return Move("steer", dx=dx, dy=dy)
