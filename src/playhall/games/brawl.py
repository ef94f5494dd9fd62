"""Brawl: a timed fight for gems and knock-outs, between characters who each attack their way."""

from math import dist
from random import Random
from typing import Annotated

from playhall import Context, Game, Meta, Move, Seat, Struct, action
from playhall.games.arena_moves import (
    SIZE,
    Direction,
    Gem,
    Leader,
    Moves,
    Square,
    World,
    collect,
    free_place,
    leaders,
    scatter,
    slide,
    towards,
)
from playhall.games.brawl_cast import CAST, KITS, WEAPONS, ShotKind

GEMS = 4
KNOCK_OUT_POINTS = 3
RESPAWN_SECONDS = 2
FASTEST = max(kit.speed for kit in KITS.values()) // 60
COMPASS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


class Fighter(Square, kw_only=True):
    character: str
    speed: int
    """Pixels a second just now: 0 while frozen or knocked out."""
    health: int
    max_health: int
    facing: list[int]
    ready_at: float = 0


class Shot(Struct):
    x: int
    y: int
    kind: ShotKind
    owner: Seat


class Flight(Struct):
    dx: int
    dy: int
    ticks: int


class Blast(Struct):
    x: int
    y: int
    radius: int
    character: str


class Fight(Struct):
    players: dict[Seat, Fighter]
    shots: dict[int, Shot]
    gems: dict[int, Gem]
    top: list[Leader]
    ends_at: float


def apart(one: Square, other: Square) -> float:
    return dist((one.x, one.y), (other.x, other.y))


class Brawl(Game):
    """Pick a fighter. A gem is 1 point and a knock-out 3: have the most when time runs out."""

    name = "brawl"
    seats = (2, 8)
    characters = CAST
    events = (Blast,)
    spectators = True
    tick_rate = 60
    page = "brawl.js"

    class Options(World):
        seconds: Annotated[int, Meta(ge=1, le=600, title="Seconds in the round")] = 90

    players: dict[Seat, Fighter] = {}
    held: Moves = {}
    shots: dict[int, Shot] = {}
    flights: dict[int, Flight] = {}
    fired: int = 0
    gems: dict[int, Gem] = {}
    top: list[Leader] = []
    ends_at: float = 0

    def on_start(self, ctx: Context[Options]) -> None:
        self.ends_at = ctx.options.seconds
        ctx.after(self.ends_at, self.end)
        scatter(self.gems, GEMS, ctx.options, ctx.random)

    def on_join(self, ctx: Context[Options], seat: Seat) -> None:
        player = ctx.players[seat]
        assert player.character is not None
        kit = KITS[player.character]
        x, y = free_place(self.players.values(), ctx.options, ctx.random)
        self.players[seat] = Fighter(
            x, y, kit.color, player.name, character=player.character, facing=[1, 0],
            speed=kit.speed, health=kit.health, max_health=kit.health,
        )  # fmt: skip

    def on_drop(self, ctx: Context[Options], seat: Seat) -> None:
        self.held.pop(seat, None)

    def on_leave(self, ctx: Context[Options], seat: Seat) -> None:
        """The others fight on, unless only one is left."""
        self.held.pop(seat, None)
        ctx.cancel(f"recover {seat}")
        del self.players[seat]
        self.top = leaders(self.players)
        if len(self.players) == 1:
            ctx.finish(winners=self.players, scores=self.scores())

    def end(self, ctx: Context[Options]) -> None:
        ctx.finish(scores=self.scores())

    def scores(self) -> dict[Seat, int]:
        return {seat: fighter.score for seat, fighter in self.players.items()}

    @action
    def steer(self, ctx: Context[Options], seat: Seat, dx: Direction, dy: Direction) -> None:
        """Holds a direction until the next one. 1 is right, or down."""
        self.held[seat] = dx, dy
        if dx or dy:
            self.players[seat].facing = [dx, dy]

    @action
    def attack(self, ctx: Context[Options], seat: Seat) -> None:
        """Makes the character's own attack, if it has recharged."""
        me = self.players[seat]
        if ctx.now < me.ready_at or not me.speed:
            return
        kit, (dx, dy) = KITS[me.character], me.facing
        me.ready_at = round(ctx.now + kit.recharge, 3)
        if kit.dash:
            self.shove(ctx, seat, dx * kit.dash, dy * kit.dash)
        x, y = me.x + SIZE // 2, me.y + SIZE // 2
        if kit.radius:
            ctx.emit(Blast(x, y, kit.radius, me.character))
            for victim, other in self.players.items():
                if victim != seat and other.health and apart(me, other) <= kit.radius:
                    self.strike(ctx, seat, victim)
        if kit.shot:
            weapon = WEAPONS[kit.shot]
            for way_x, way_y in COMPASS if kit.shot == "spark" else [(dx, dy)]:
                self.fired += 1
                self.shots[self.fired] = Shot(x, y, kit.shot, seat)
                flight = Flight(way_x * weapon.speed, way_y * weapon.speed, weapon.ticks)
                self.flights[self.fired] = flight

    def strike(self, ctx: Context[Options], seat: Seat, victim: Seat) -> None:
        me, other = self.players[seat], self.players[victim]
        kit = KITS[me.character]
        me.health = min(me.health + kit.heal, me.max_health)
        loot = min(kit.steal, other.score)
        me.score, other.score = me.score + loot, other.score - loot
        if kit.push:
            away_x, away_y = towards(me, other.x + SIZE // 2, other.y + SIZE // 2)
            self.shove(ctx, victim, away_x * kit.push, away_y * kit.push)
        if kit.freeze:
            self.stun(ctx, victim, kit.freeze)
        self.hurt(ctx, seat, victim, kit.damage)

    def shove(self, ctx: Context[Options], seat: Seat, dx: int, dy: int) -> None:
        slide(self.players, {seat: (dx, dy)}, ctx.options, max(abs(dx), abs(dy)))

    def hurt(self, ctx: Context[Options], seat: Seat, victim: Seat, damage: int) -> None:
        other = self.players[victim]
        other.health = max(other.health - damage, 0)
        if not other.health:
            self.stun(ctx, victim, RESPAWN_SECONDS)
            if seat in self.players:
                self.players[seat].score += KNOCK_OUT_POINTS
        self.top = leaders(self.players)

    def stun(self, ctx: Context[Options], seat: Seat, seconds: float) -> None:
        self.players[seat].speed = 0
        ctx.after(seconds, self.recover, seat, key=f"recover {seat}")

    def recover(self, ctx: Context[Options], seat: Seat) -> None:
        me = self.players[seat]
        me.speed = KITS[me.character].speed
        if not me.health:
            me.health = me.max_health
            me.x, me.y = free_place(self.players.values(), ctx.options, ctx.random)

    def tick(self, ctx: Context[Options], dt: float) -> None:
        moves = {
            seat: (dx * pace, dy * pace)
            for seat, (dx, dy) in self.held.items()
            if (pace := self.players[seat].speed // self.tick_rate)
        }
        slide(self.players, moves, ctx.options, FASTEST)
        if collect(self.players, moves, self.gems):
            scatter(self.gems, GEMS, ctx.options, ctx.random)
            self.top = leaders(self.players)
        for key in [key for key in self.shots if not self.fly(ctx, key)]:
            del self.shots[key], self.flights[key]

    def fly(self, ctx: Context[Options], key: int) -> bool:
        """Moves a shot, and says whether it goes on."""
        shot, flight = self.shots[key], self.flights[key]
        shot.x += flight.dx
        shot.y += flight.dy
        flight.ticks -= 1
        for seat, other in self.players.items():
            inside = 0 <= shot.x - other.x <= SIZE and 0 <= shot.y - other.y <= SIZE
            if inside and seat != shot.owner and other.health:
                self.hurt(ctx, shot.owner, seat, WEAPONS[shot.kind].damage)
                return False
        world = ctx.options
        return flight.ticks > 0 and 0 <= shot.x <= world.width and 0 <= shot.y <= world.height

    def view(self, seat: Seat | None) -> Fight:
        return Fight(self.players, self.shots, self.gems, self.top, self.ends_at)

    @staticmethod
    def bot(view: Fight, seat: Seat, random: Random) -> Move | None:
        """Attacks whoever is in reach, and else makes for the nearest gem or rival."""
        me = view.players[seat]
        kit = KITS[me.character]
        rivals = [other for other in view.players.values() if other is not me and other.health]
        reach = kit.radius + kit.dash or 250
        if any(apart(me, rival) <= reach for rival in rivals) and random.random() < 0.4:
            return Move("attack")
        goals = [(gem.x, gem.y) for gem in view.gems.values()]
        goals += [(rival.x + SIZE // 2, rival.y + SIZE // 2) for rival in rivals]
        if not goals or random.random() < 0.2:
            dx, dy = random.choice(COMPASS)
        else:
            dx, dy = towards(me, *min(goals, key=lambda goal: dist(goal, (me.x, me.y))))
        return Move("steer", dx=dx, dy=dy)
