"""A realtime game unlike the built-in ones: nested fields, floats, and shots that come and go."""

import math
from typing import Literal

from playhall import Context, Game, Seat, Struct, action

SIDE = 2000.0
TURN, THRUST, DRAG = 3.0, 260.0, 0.99
SHOT_SPEED, SHOT_SECONDS, HIT_RADIUS = 520.0, 1.0, 24.0
SHIELD, RECHARGE, DAMAGE, ARMOUR = 100.0, 8.0, 40.0, 3


class Vector(Struct):
    x: float = 0.0
    y: float = 0.0


class Hull(Struct):
    shield: float = SHIELD
    armour: int = ARMOUR


class Ship(Struct):
    name: str
    position: Vector
    velocity: Vector
    hull: Hull
    heading: float = 0.0
    kills: int = 0


class Helm(Struct):
    turn: int = 0
    thrust: bool = False


class Shot(Struct):
    owner: Seat
    position: Vector
    velocity: Vector
    expires: float


class Space(Struct):
    players: dict[Seat, Ship]
    shots: dict[int, Shot]


class Skirmish(Game):
    """Fly, turn and shoot."""

    name = "skirmish"
    seats = (1, 20)
    drop_in = True
    tick_rate = 60

    ships: dict[Seat, Ship] = {}
    helms: dict[Seat, Helm] = {}
    shots: dict[int, Shot] = {}
    fired: int = 0

    def on_join(self, ctx: Context, seat: Seat) -> None:
        place = Vector(ctx.random.random() * SIDE, ctx.random.random() * SIDE)
        self.ships[seat] = Ship(ctx.players[seat].name, place, Vector(), Hull())
        self.helms[seat] = Helm()

    def on_leave(self, ctx: Context, seat: Seat) -> None:
        del self.ships[seat], self.helms[seat]

    @action
    def fly(
        self, ctx: Context, seat: Seat, turn: Literal[-1, 0, 1], thrust: bool, fire: bool
    ) -> None:
        self.helms[seat] = Helm(turn, thrust)
        if fire:
            ship = self.ships[seat]
            aim = Vector(math.cos(ship.heading) * SHOT_SPEED, math.sin(ship.heading) * SHOT_SPEED)
            self.fired += 1
            muzzle = Vector(ship.position.x, ship.position.y)
            self.shots[self.fired] = Shot(seat, muzzle, aim, ctx.now + SHOT_SECONDS)

    def tick(self, ctx: Context, dt: float) -> None:
        for seat, ship in self.ships.items():
            helm, velocity = self.helms[seat], ship.velocity
            ship.heading = (ship.heading + helm.turn * TURN * dt) % math.tau
            push = THRUST * dt if helm.thrust else 0.0
            velocity.x = (velocity.x + math.cos(ship.heading) * push) * DRAG
            velocity.y = (velocity.y + math.sin(ship.heading) * push) * DRAG
            advance(ship.position, velocity, dt)
            ship.hull.shield = min(SHIELD, ship.hull.shield + RECHARGE * dt)
        now = ctx.now
        for number, shot in list(self.shots.items()):
            advance(shot.position, shot.velocity, dt)
            if now >= shot.expires or self.strikes(shot):
                del self.shots[number]

    def strikes(self, shot: Shot) -> bool:
        x, y = shot.position.x, shot.position.y
        for seat, ship in self.ships.items():
            at = ship.position
            if abs(at.x - x) < HIT_RADIUS and abs(at.y - y) < HIT_RADIUS and seat != shot.owner:
                self.damage(ship, shot.owner)
                return True
        return False

    def damage(self, ship: Ship, attacker: Seat) -> None:
        hull = ship.hull
        if hull.shield >= DAMAGE:
            hull.shield -= DAMAGE
        elif hull.armour > 1:
            hull.armour -= 1
        else:
            hull.shield, hull.armour = SHIELD, ARMOUR
            if attacker in self.ships:
                self.ships[attacker].kills += 1

    def view(self, seat: Seat | None) -> Space:
        return Space(self.ships, self.shots)


def advance(position: Vector, velocity: Vector, dt: float) -> None:
    position.x = (position.x + velocity.x * dt) % SIDE
    position.y = (position.y + velocity.y * dt) % SIDE
