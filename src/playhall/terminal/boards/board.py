"""What every game's board has in common."""

from typing import TYPE_CHECKING, Any

from textual.widget import Widget

from playhall.protocol.events import Event, Room

if TYPE_CHECKING:
    from playhall.terminal.app import PlayhallApp

FRAME_SECONDS = 1 / 20


class Board(Widget, can_focus=True):
    def __init__(self, hall: "PlayhallApp") -> None:
        super().__init__(id="board")
        self.hall = hall
        self._outdated = False

    def outdate(self) -> None:
        """Views may come sixty times a second; a terminal is drawn less often."""
        self._outdated = True

    def on_mount(self) -> None:
        self.set_interval(FRAME_SECONDS, self._frame)

    def _frame(self) -> None:
        room, update = self.hall.client.room, self.hall.client.update
        if self._outdated and room is not None and update is not None:
            self._outdated = False
            self.draw(room, update.view, update.time or 0)

    def draw(self, room: Room, view: Any, time: float) -> None:
        raise NotImplementedError

    def show_event(self, event: Event) -> None:
        pass

    def take_keys(self) -> None:
        self.focus()

    def act(self, action: str, /, **args: Any) -> None:
        room = self.hall.client.room
        if room is not None and room.phase == "playing" and room.you is not None:
            self.hall.do(self.hall.client.act, action, **args)


def name_at(room: Room, seat: int) -> str:
    return next((taken.name for taken in room.seats if taken.seat == seat), "(gone)")
