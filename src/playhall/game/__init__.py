"""What authors import."""

from msgspec import Meta, Struct, field

from playhall.game.context import Context
from playhall.game.definition import GameError
from playhall.game.game import Game, action
from playhall.game.grid import near, within
from playhall.game.moves import Move, Refused, require
from playhall.game.players import Character, Player, Seat
from playhall.game.secrets import Hidden, Secret

__all__ = [
    "Character",
    "Context",
    "Game",
    "GameError",
    "Hidden",
    "Meta",
    "Move",
    "Player",
    "Refused",
    "Seat",
    "Secret",
    "Struct",
    "action",
    "field",
    "near",
    "require",
    "within",
]
