"""The built-in games. Each uses only the public API."""

from playhall import Game
from playhall.games.arena import Arena
from playhall.games.brawl import Brawl
from playhall.games.rps import RockPaperScissors
from playhall.games.tictactoe import TicTacToe

GAMES: list[type[Game]] = [TicTacToe, RockPaperScissors, Arena, Brawl]
