"""Area of interest and fog of war: the part of a collection that one seat sees."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, NoReturn, Protocol, TypeVar


class Placed(Protocol):
    @property
    def x(self) -> float: ...

    @property
    def y(self) -> float: ...


K = TypeVar("K")
T = TypeVar("T", bound=Placed)


class Subset(dict[K, T]):
    """Some entries of `source`. The engine works out each one's changes once, for all viewers."""

    __slots__ = ("chosen", "source")

    def __init__(self, source: Mapping[K, T], entries: dict[K, T]) -> None:
        super().__init__(entries)
        whole = source.source if isinstance(source, Subset) else source
        self.source: dict[K, T] = whole if isinstance(whole, dict) else entries
        self.chosen = frozenset(entries)

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("Several seats may share this result. Change a copy: `dict(result)`.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse


class Grid(dict[tuple[float, float], Subset[K, T]]):
    """Things sorted into square cells. Looking up a cell gives those in it and the eight around."""

    __slots__ = ("_cells", "_things")

    def __init__(self, things: Mapping[K, T], size: float) -> None:
        if not size > 0:
            raise ValueError(f"The distance must be above 0, not {size}.")
        self._things = things
        cells: dict[tuple[float, float], dict[K, T]] = {}
        for key, thing in things.items():
            cell = thing.x // size, thing.y // size
            if cell in cells:
                cells[cell][key] = thing
            else:
                cells[cell] = {key: thing}
        self._cells = cells

    def __missing__(self, cell: tuple[float, float]) -> Subset[K, T]:
        x, y = cell
        entries: dict[K, T] = {}
        for column in (x - 1, x, x + 1):
            for row in (y - 1, y, y + 1):
                if found := self._cells.get((column, row)):
                    entries |= found
        subset = self[cell] = Subset(self._things, entries)
        return subset


grids: ContextVar[dict[tuple[int, float], Grid[Any, Any]] | None] = ContextVar(
    "grids", default=None
)
"""Set while the engine asks for views. State cannot change meanwhile, so they share their grids."""


def near(things: Mapping[K, T], x: float, y: float, distance: float) -> Mapping[K, T]:
    """Everything within `distance` on both axes, and some things up to twice as far.

    Seats that stand close together get the very same answer, and so share one update.
    """
    shared = grids.get()
    if shared is None:
        shared = {}
    grid = shared.get((id(things), distance))
    if grid is None:
        grid = shared[id(things), distance] = Grid(things, distance)
    return grid[x // distance, y // distance]


def within(
    things: Mapping[K, T],
    x: float,
    y: float,
    radius: float,
    keep: Callable[[T], object] | None = None,
) -> Mapping[K, T]:
    """Exactly the things in a circle that also pass `keep`, such as a test for line of sight."""
    # Seats may each see a different distance. Rounding it up leaves them a few grids to share.
    unit = 1 << int(abs(radius) / 4).bit_length()
    candidates = near(things, x, y, (int(abs(radius)) // unit + 1) * unit)
    limit = radius * abs(radius)
    return Subset(
        things,
        {
            key: thing
            for key, thing in candidates.items()
            if (dx := thing.x - x) * dx + (dy := thing.y - y) * dy <= limit
            and (keep is None or keep(thing))
        },
    )
