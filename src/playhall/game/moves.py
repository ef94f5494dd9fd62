"""Making a move, and turning one down."""

from typing import Any


class Refused(Exception):
    """Turns a move down and undoes what it changed. The player is shown the message."""


def require(condition: object, message: str) -> None:
    """Refuses the move unless `condition` holds. To narrow a type, `raise Refused(message)`."""
    if not condition:
        raise Refused(message)


class Move:
    """An action with its arguments, as a bot returns it: `Move("place", cell=4)`."""

    __slots__ = ("action", "args")

    def __init__(self, action: str, /, **args: Any) -> None:
        self.action = action
        self.args = args

    def __repr__(self) -> str:
        words = [repr(self.action), *(f"{name}={value!r}" for name, value in self.args.items())]
        return f"Move({', '.join(words)})"
