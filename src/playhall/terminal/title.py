"""The first screen: the title, and the player's name."""

from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.containers import Center
from textual.screen import Screen
from textual.widgets import Footer, Input, Static

from playhall.terminal.lettering import large, plain

if TYPE_CHECKING:
    from playhall.terminal.app import PlayhallApp


class TitleScreen(Screen[None]):
    def __init__(self, hall: "PlayhallApp", news: str = "") -> None:
        super().__init__()
        self.hall = hall
        self._news = news

    def compose(self) -> ComposeResult:
        yield Center(Static(large("PLAYHALL", "ansi_shadow"), id="title"))
        yield Center(Input(self.hall.player_name, placeholder="Your name, then Enter", id="name"))
        yield Static(plain(self._news), id="news")
        yield Footer()

    def on_mount(self) -> None:
        self._prompt()
        if not self._news and (self.hall.remembers() or self.hall.player_name):
            self._enter()

    def _prompt(self) -> None:
        known = "Enter to go on, or type a new name"
        self.query_one(Input).placeholder = (
            known if self.hall.remembers() else "Your name, then Enter"
        )

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.hall.player_name = submitted.value.strip() or None
        if self.hall.player_name or self.hall.remembers():
            self._enter()

    @work
    async def _enter(self) -> None:
        name, news = self.query_one(Input), self.query_one("#news", Static)
        name.disabled = True
        news.update(plain(f"Connecting to {self.hall.address.server} ..."))
        if (problem := await self.hall.enter()) is not None:
            news.update(plain("\n").join(plain(line) for line in problem.splitlines()))
            self._prompt()
            name.disabled = False
            name.focus()
