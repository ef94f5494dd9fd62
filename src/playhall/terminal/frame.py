"""What the lobby and a room share: a bar on top, and a chat at the side."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Input, Static

from playhall.client import Status
from playhall.protocol.events import Chat
from playhall.terminal.lettering import plain

if TYPE_CHECKING:
    from playhall.terminal.app import PlayhallApp

E = TypeVar("E")

KEPT_LINES = 200


class HallScreen(Screen[None]):
    def __init__(self, hall: "PlayhallApp", heading: str) -> None:
        super().__init__()
        self.hall = hall
        self.client = hall.client
        self._heading = heading
        self._lines: list[Text] = []
        self._stops: list[Callable[[], None]] = []

    def compose(self) -> ComposeResult:
        yield Static(id="bar")
        with Horizontal():
            with Vertical(id="main"):
                yield from self.compose_main()
            with Vertical(id="side"):
                yield Static(id="people")
                with VerticalScroll(id="scroll", can_focus=False):
                    yield Static(id="log")
                yield Input(placeholder="Say something", id="say", compact=True)
        yield Footer()

    def compose_main(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.query_one("#scroll").anchor()
        self.listen(Chat, self.show_chat)
        self.listen(Status, self._show_link)
        self._show_link(self.client.status)

    def on_unmount(self) -> None:
        for stop in self._stops:
            stop()

    def listen(self, kind: type[E], listener: Callable[[E], Any]) -> None:
        """Calls back among this screen's own messages, and so only while it is there."""
        self._stops.append(self.client.on(kind, lambda news: self.call_later(listener, news)))

    def _show_link(self, status: Status) -> None:
        bar = self.query_one("#bar", Static)
        lost = status.link != "online"
        words = "Reconnecting ..." if lost else f"{self.client.player.name} · {self._heading}"
        bar.update(plain(words))
        bar.set_class(lost, "lost")

    def show_chat(self, chat: Chat) -> None:
        self.show_line(
            plain(f"{chat.sender.name}: ", "bold #c9a0ff") + plain(chat.text, "not bold #c0caf5")
        )

    def show_line(self, line: Text) -> None:
        self._lines = [*self._lines[-KEPT_LINES:], line]
        self.query_one("#log", Static).update(Text("\n").join(self._lines))

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if submitted.input.id == "say" and submitted.value.strip():
            self.hall.do(self.client.say, submitted.value)
            submitted.input.clear()

    def action_focus_on(self, widget: str) -> None:
        self.set_focus(self.query_one(f"#{widget}"))
