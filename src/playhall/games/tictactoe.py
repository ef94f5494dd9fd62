"""Tic-tac-toe, with a turn clock."""

from random import Random
from typing import Annotated

from playhall import Context, Game, Meta, Move, Seat, Struct, action, field, require

Cell = Annotated[int, Meta(ge=0, le=8)]
Cells = list[Seat | None]

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
NEIGHBOURS = [
    [[c for c in line if c != cell] for line in LINES if cell in line] for cell in range(9)
]


def completes_line(board: Cells, cell: int, seat: Seat) -> bool:
    for a, b in NEIGHBOURS[cell]:  # noqa: SIM110 - twice as fast as any()
        if board[a] == seat == board[b]:
            return True
    return False


class Board(Struct):
    board: Cells
    turn: Seat
    deadline: float
    """The match time at which the player to move loses."""


class TicTacToe(Game):
    """Three in a row wins. Mind the clock."""

    name = "tictactoe"
    title = "Tic-tac-toe"
    seats = 2
    spectators = True
    page = "tictactoe.js"

    class Options(Struct):
        turn_seconds: Annotated[int, Meta(ge=1, le=3600, title="Seconds a turn")] = 90

    board: Cells = field(default_factory=lambda: [None] * 9)
    turn: Seat = 0
    deadline: float = 0

    def on_start(self, ctx: Context[Options]) -> None:
        self.give_turn(ctx, ctx.opener)

    @action
    def place(self, ctx: Context[Options], seat: Seat, cell: Cell) -> None:
        """Marks a free cell. Cells count from the top left, row by row."""
        require(seat == self.turn, "It is not your turn.")
        require(self.board[cell] is None, "That cell is taken.")
        self.board[cell] = seat
        self.give_turn(ctx, 1 - seat)
        if completes_line(self.board, cell, seat):
            ctx.finish(winners=[seat])
        elif None not in self.board:
            ctx.finish(winners=[])

    def give_turn(self, ctx: Context[Options], seat: Seat) -> None:
        seconds = ctx.options.turn_seconds
        self.turn = seat
        self.deadline = ctx.now + seconds
        ctx.after(seconds, self.time_out, key="turn")

    def time_out(self, ctx: Context[Options]) -> None:
        ctx.finish(winners=[1 - self.turn])

    def view(self, seat: Seat | None) -> Board:
        return Board(self.board, self.turn, self.deadline)

    @staticmethod
    def bot(view: Board, seat: Seat, random: Random) -> Move | None:
        """Wins if it can, blocks if it must, and else plays anywhere."""
        free = [cell for cell, mark in enumerate(view.board) if mark is None]
        if view.turn != seat or not free:
            return None
        urgent = [c for who in (seat, 1 - seat) for c in free if completes_line(view.board, c, who)]
        return Move("place", cell=urgent[0] if urgent else random.choice(free))
