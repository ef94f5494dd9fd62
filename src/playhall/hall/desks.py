"""The hall's services around its rooms. Each registers the requests that it answers."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Desks:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
