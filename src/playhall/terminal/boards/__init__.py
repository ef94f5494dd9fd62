"""How each game is drawn in a terminal."""

from playhall.terminal.boards.board import Board
from playhall.terminal.boards.plain import PlainBoard
from playhall.terminal.boards.rps import HandsBoard
from playhall.terminal.boards.squares import BrawlBoard, SquaresBoard
from playhall.terminal.boards.tictactoe import GridBoard


def board_for(game: str) -> type[Board]:
    boards: dict[str, type[Board]] = {
        "tictactoe": GridBoard,
        "rps": HandsBoard,
        "arena": SquaresBoard,
        "brawl": BrawlBoard,
    }
    return boards.get(game, PlainBoard)
