"""The arena and the brawl, in half blocks: two pixels to a character."""

from itertools import groupby
from typing import Any

import msgspec
from rich.segment import Segment
from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from playhall.protocol.events import Room
from playhall.terminal.boards.board import Board
from playhall.terminal.lettering import plain

SQUARE = 50
WINDOW = (800, 600)
"""The most of a world that is shown. In a larger one, the window follows the player."""
FLOOR, OUTSIDE, GEM, SHOT, OWN = "#2c3350", "#1a1b26", "#ffd166", "#ffffff", "#ffffff"
HOLD_SECONDS = 0.2
"""A terminal does not report that a key is let go, so a direction lapses unless its key repeats."""
DIRECTIONS = {"up,w": (0, -1), "down,s": (0, 1), "left,a": (-1, 0), "right,d": (1, 0)}


class Canvas(Widget):
    pixels: list[list[str]] = []

    def render_line(self, y: int) -> Strip:
        pairs = zip(*self.pixels[2 * y : 2 * y + 2], strict=True)
        return Strip(
            Segment("▀" * len(list(run)), Style.parse(f"{top} on {bottom}"))
            for (top, bottom), run in groupby(pairs)
        )


class SquaresBoard(Board):
    BINDINGS = [
        Binding(keys, f"steer{way}", "Move", show=keys == "up,w", key_display="wasd")
        for keys, way in DIRECTIONS.items()
    ]

    _way = (0, 0)
    _lapse: Timer | None = None

    def compose(self) -> ComposeResult:
        yield Canvas()
        yield Static(id="score")

    def on_resize(self) -> None:
        self.outdate()

    def draw(self, room: Room, view: Any, time: float) -> None:
        canvas = self.query_one(Canvas)
        columns, rows = canvas.size.width, canvas.size.height * 2
        if not (columns and rows):
            self.outdate()
            return
        world = msgspec.json.decode(room.options)
        own = view["players"].get(str(room.you))
        width, height = min(world["width"], WINDOW[0]), min(world["height"], WINDOW[1])
        scale = min(columns / width, rows / height)
        left = min(max((own["x"] if own else 0) - width / 2, 0), world["width"] - width)
        top = min(max((own["y"] if own else 0) - height / 2, 0), world["height"] - height)
        margin = (columns - width * scale) / 2
        pixels = [[OUTSIDE] * columns for _ in range(rows)]

        def paint(x: float, y: float, w: float, h: float, color: str) -> None:
            x0, y0 = round((x - left) * scale + margin), round((y - top) * scale)
            x1, y1 = x0 + max(1, round(w * scale)), y0 + max(1, round(h * scale))
            x0, x1 = max(x0, 0), min(x1, columns)
            for row in pixels[max(y0, 0) : max(y1, 0)]:
                row[x0 : max(x0, x1)] = [color] * (x1 - x0)

        paint(left, top, width, height, FLOOR)
        for gem in view["gems"].values():
            paint(gem["x"] - 8, gem["y"] - 8, 16, 16, GEM)
        for square in view["players"].values():
            if square.get("health") != 0:
                paint(square["x"], square["y"], SQUARE, SQUARE, square["color"])
        for shot in view.get("shots", {}).values():
            paint(shot["x"] - 5, shot["y"] - 5, 10, 10, SHOT)
        if own:
            paint(own["x"] + 17, own["y"] + 17, 16, 16, OWN)
        canvas.pixels = pixels
        canvas.refresh()
        self.query_one("#score", Static).update(plain(self.status(view, own, time)))

    def status(self, view: Any, own: Any, time: float) -> str:
        best = [f"{leader['name']} {leader['score']}" for leader in view["top"][:3]]
        return " · ".join([f"You (white dot): {own['score']}" if own else "Watching", *best])

    def action_steer(self, dx: int, dy: int) -> None:
        if self._lapse is not None:
            self._lapse.stop()
        if dx or dy:
            self._lapse = self.set_timer(HOLD_SECONDS, lambda: self.action_steer(0, 0))
        if (dx, dy) != self._way:
            self._way = (dx, dy)
            self.act("steer", dx=dx, dy=dy)


class BrawlBoard(SquaresBoard):
    BINDINGS = [Binding("space", "attack", "Attack")]

    def status(self, view: Any, own: Any, time: float) -> str:
        health = f"♥ {own['health']}/{own['max_health']} · " if own else ""
        return f"{max(0, view['ends_at'] - time):.0f} s · {health}{super().status(view, own, time)}"

    def action_attack(self) -> None:
        self.act("attack")
