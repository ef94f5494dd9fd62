"""Playhall, the multiplayer game server for Python.

A game needs only the names here. `playhall.app` serves games inside your own program.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playhall.game import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Imported on first use, so that `playhall --help` does not pay for it.
        from importlib import import_module

        game = import_module("playhall.game")
        if name == "__all__" or name in game.__all__:
            return getattr(game, name)
        raise AttributeError(f"module 'playhall' has no attribute {name!r}")
