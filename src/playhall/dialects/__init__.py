"""Other Socket.IO protocols, translated to and from the hall's own."""

from playhall.dialects.arena import ArenaDialect
from playhall.dialects.characters import CharactersDialect
from playhall.dialects.dialect import Dialect
from playhall.dialects.handlers import hears, on, shared
from playhall.dialects.lobby import LobbyDialect
from playhall.dialects.rps import RpsDialect
from playhall.dialects.tictactoe import TicTacToeDialect
from playhall.wire.socketio import event_frame as frame

__all__ = ["DIALECTS", "Dialect", "frame", "hears", "on", "shared"]

DIALECTS: dict[str, type[Dialect]] = {
    "lobby": LobbyDialect,
    "rps": RpsDialect,
    "characters": CharactersDialect,
    "tictactoe": TicTacToeDialect,
    "arena": ArenaDialect,
}
