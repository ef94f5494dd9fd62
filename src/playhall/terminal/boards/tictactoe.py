"""Tic-tac-toe, by mouse or by the keys 1 to 9."""

import time as clock
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Center, Grid
from textual.widgets import Static

from playhall.protocol.events import Room
from playhall.terminal.boards.board import Board, name_at
from playhall.terminal.lettering import plain, seat_color

MARKS = ("▀▄ ▄▀\n  █  \n▄▀ ▀▄", "▄▀▀▀▄\n█   █\n▀▄▄▄▀")


class Cell(Static):
    ALLOW_SELECT = False

    def __init__(self, board: "GridBoard", cell: int) -> None:
        super().__init__(id=f"cell{cell}")
        self._board = board
        self._cell = cell

    def on_click(self) -> None:
        self._board.action_place(self._cell)


class GridBoard(Board):
    BINDINGS = [
        Binding(str(cell + 1), f"place({cell})", "Place", show=not cell, key_display="1-9")
        for cell in range(9)
    ]

    _began = (0.0, 0.0)
    """A view's match time, and when that view was first drawn."""

    def compose(self) -> ComposeResult:
        yield Static(id="turn")
        with Center():
            yield Grid(*(Cell(self, cell) for cell in range(9)), id="grid")
        yield Static(id="score")

    def on_mount(self) -> None:
        self.set_interval(0.5, self.outdate)

    def draw(self, room: Room, view: Any, time: float) -> None:
        for cell, (widget, seat) in enumerate(zip(self.query(Cell), view["board"], strict=True)):
            free = Text(f"\n{cell + 1}", "dim")
            widget.update(free if seat is None else Text(MARKS[seat], seat_color(seat)))
        if time != self._began[0] or not self._began[1]:
            self._began = (time, clock.monotonic())
        left = max(0, view["deadline"] - time - (clock.monotonic() - self._began[1]))
        turn = view["turn"]
        whose = "Your turn" if turn == room.you else f"{name_at(room, turn)}'s turn"
        line = f"{whose} ({'XO'[turn]}) · {left:.0f} s" if room.phase == "playing" else ""
        self.query_one("#turn", Static).update(plain(line, f"bold {seat_color(turn)}"))
        series = room.series
        x, o = (series.wins.get(seat, 0) for seat in (0, 1))
        score = f"Total {series.matches}   X {x}   O {o}   Ties {series.draws}"
        self.query_one("#score", Static).update(score)

    def action_place(self, cell: int) -> None:
        self.act("place", cell=cell)
