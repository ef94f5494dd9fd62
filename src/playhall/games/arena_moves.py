"""Squares that slide about a walled world, bump into each other and collect gems."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from colorsys import hls_to_rgb
from heapq import nlargest
from operator import attrgetter
from random import Random
from typing import Annotated, Literal

from playhall import Meta, Seat, Struct

SIZE = 50
HALF = SIZE // 2
PLOT = 100
"""Gems lie in the middle of plots this wide, so a square need only look in its own plot."""
REACH = HALF + 10
"""From the middle of a square to that of a gem which it touches."""

Direction = Literal[-1, 0, 1]
Moves = dict[Seat, tuple[int, int]]

_LEFT = attrgetter("x")


class World(Struct):
    width: Annotated[int, Meta(ge=200, le=20_000, title="Width")] = 800
    height: Annotated[int, Meta(ge=200, le=20_000, title="Height")] = 600
    solid: Annotated[bool, Meta(title="Squares collide")] = True


class Square(Struct, gc=False):
    x: int
    y: int
    color: str
    name: str
    score: int = 0


class Gem(Struct, gc=False):
    x: int
    y: int


class Leader(Struct, gc=False):
    seat: Seat
    name: str
    score: int


def bright_color(random: Random) -> str:
    """Any hue, and never so dark or pale that it is lost on black or on white."""
    channels = hls_to_rgb(random.random(), random.uniform(0.45, 0.6), random.uniform(0.65, 0.9))
    return "#" + bytes(round(channel * 255) for channel in channels).hex()


def free_place(others: Collection[Square], world: World, random: Random) -> tuple[int, int]:
    """A place that touches nobody. Only in a world with no gap left is it on top of someone."""
    for _ in range(20):
        x, y = random.randint(0, world.width - SIZE), random.randint(0, world.height - SIZE)
        if not any(-SIZE < other.x - x < SIZE and -SIZE < other.y - y < SIZE for other in others):
            return x, y
    covered = {
        (column * SIZE, row * SIZE)
        for other in others
        for column in (other.x // SIZE, -(-other.x // SIZE))
        for row in (other.y // SIZE, -(-other.y // SIZE))
    }
    columns, rows = range(0, world.width - SIZE + 1, SIZE), range(0, world.height - SIZE + 1, SIZE)
    gaps = [(x, y) for x in columns for y in rows if (x, y) not in covered]
    return random.choice(gaps) if gaps else (x, y)


def slide(squares: Mapping[Seat, Square], moves: Moves, world: World, longest: int) -> None:
    """Makes each move, of at most `longest` px: along x and then y, as far as the wall."""
    right, bottom = world.width - SIZE, world.height - SIZE
    close: Mapping[int, Iterable[Square]] = {}
    if world.solid and len(moves) == 1:
        close = {id(squares[seat]): squares.values() for seat in moves}
    elif world.solid:
        close = neighbours(squares.values(), SIZE + 2 * longest)
    for seat, (dx, dy) in moves.items():
        square = squares[seat]
        x, y = square.x + dx, square.y + dy
        if x < 0 or x > right or y < 0 or y > bottom:
            x, y = min(max(x, 0), right), min(max(y, 0), bottom)
        if close and (others := close.get(id(square))):
            if dx and not bumps(square, x, square.y, others):
                square.x = x
            if dy and not bumps(square, square.x, y, others):
                square.y = y
        else:
            square.x, square.y = x, y


def bumps(square: Square, x: int, y: int, others: Iterable[Square]) -> bool:
    """Whether it would run into another at (x, y). Squares that overlap already may part."""
    for other in others:
        hits = abs(other.x - x) < SIZE and abs(other.y - y) < SIZE
        if hits and (abs(other.x - square.x) >= SIZE or abs(other.y - square.y) >= SIZE):
            return True
    return False


def neighbours(squares: Iterable[Square], span: int) -> dict[int, list[Square]]:
    """For each square's `id`, the others within `span`. One sweep from left to right finds them."""
    close: dict[int, list[Square]] = {}
    recent: deque[Square] = deque()
    for square in sorted(squares, key=_LEFT):
        left, top, bottom = square.x - span, square.y - span, square.y + span
        for other in recent:
            if other.x <= left:
                break
            if other.y > top and other.y < bottom:
                close.setdefault(id(square), []).append(other)
                close.setdefault(id(other), []).append(square)
        recent.appendleft(square)
    return close


def scatter(gems: dict[int, Gem], count: int, world: World, random: Random) -> None:
    """Adds gems until there are `count`, or half of all plots have one. The key is the plot."""
    columns, rows = world.width // PLOT, world.height // PLOT
    while len(gems) < min(count, columns * rows // 2):
        column, row = divmod(random.randrange(columns * rows), rows)
        gems[column * 1000 + row] = Gem(column * PLOT + PLOT // 2, row * PLOT + PLOT // 2)


def collect(squares: Mapping[Seat, Square], seats: Iterable[Seat], gems: dict[int, Gem]) -> int:
    """These seats take the gems that they touch, for a point each. Returns how many."""
    taken = 0
    for seat in seats:
        square = squares[seat]
        x, y = square.x + HALF, square.y + HALF
        plot = x // PLOT * 1000 + y // PLOT
        if plot in gems and abs(gems[plot].x - x) < REACH and abs(gems[plot].y - y) < REACH:
            del gems[plot]
            square.score += 1
            taken += 1
    return taken


def leaders(squares: Mapping[Seat, Square]) -> list[Leader]:
    best = nlargest(5, [(square.score, -seat) for seat, square in squares.items() if square.score])
    return [Leader(-seat, squares[-seat].name, score) for score, seat in best]


def towards(square: Square, x: int, y: int) -> tuple[int, int]:
    """The way to steer to bring a square's middle near a point. For bots, which steer seldom."""
    dx, dy = x - square.x - HALF, y - square.y - HALF
    return (dx > 20) - (dx < -20), (dy > 20) - (dy < -20)
