"""The lobby: choose a game, play, create or join, and chat."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Input, OptionList, Static
from textual.widgets.option_list import Option

from playhall.client import Status
from playhall.protocol import requests
from playhall.protocol.acks import LobbyState
from playhall.protocol.events import Listing, Listings, Presence, Queued
from playhall.protocol.records import GameInfo
from playhall.terminal.frame import HallScreen
from playhall.terminal.lettering import plain

if TYPE_CHECKING:
    from playhall.terminal.app import PlayhallApp

LISTED_ROOMS = 50


class LobbyScreen(HallScreen):
    AUTO_FOCUS = "#games"
    BINDINGS = [
        Binding("p", "play", "Play"),
        Binding("r", "ranked", "Ranked"),
        Binding("b", "bot", "Bot"),
        Binding("c", "create", "Create"),
        Binding("j", "focus_on('code')", "Join"),
        Binding("t", "focus_on('say')", "Chat"),
        Binding("escape", "back", "Cancel"),
    ]

    def __init__(self, hall: "PlayhallApp") -> None:
        super().__init__(hall, "Lobby")
        self._rooms: dict[str, Listing] = {}
        self._queued = False

    def compose_main(self) -> ComposeResult:
        games = [Option(plain(game.title), game.name) for game in self.hall.games.values()]
        yield OptionList(*games, id="games")
        yield Static(id="about")
        with Horizontal(classes="buttons"):
            yield Button("Play", "primary", action="screen.play", id="play", compact=True)
            yield Button("Ranked", action="screen.ranked", id="ranked", compact=True)
            yield Button("Bot", action="screen.bot", id="bot", compact=True)
            yield Button("Create", action="screen.create", id="create", compact=True)
        yield Input(placeholder="Join: a room's code or link", id="code")
        yield OptionList(id="rooms")

    def on_mount(self) -> None:
        self.query_one("#games").border_title = "Games"
        self.query_one("#rooms").border_title = "Open rooms"
        self.listen(Presence, self._presence)
        self.listen(Listings, lambda news: self._list(news.opened + news.changed, news.closed))
        self.listen(Queued, lambda ticket: self._show_ticket(ticket.game))
        self.listen(Status, lambda status: self._watch() if status.link == "online" else None)
        self._watch()

    def _watch(self) -> None:
        async def watch() -> None:
            self.call_later(self._arrive, await self.client.request(requests.Lobby(), LobbyState))

        self.hall.do(watch)

    def _arrive(self, lobby: LobbyState) -> None:
        self._lines.clear()
        for chat in lobby.history:
            self.show_chat(chat)
        self._presence(Presence(lobby.online, [], []))
        self._list(lobby.rooms, list(self._rooms))
        self._show_ticket(None)

    def _presence(self, presence: Presence) -> None:
        self.query_one("#people", Static).update(f"{presence.online} online")
        for person in presence.joined[:5]:
            if person.id != self.client.player.id:
                self.show_line(plain(f"{person.name} is here", "dim"))

    def _list(self, rooms: list[Listing], closed: list[str]) -> None:
        for code in closed:
            self._rooms.pop(code, None)
        self._rooms.update((room.code, room) for room in rooms)
        listed = self.query_one("#rooms", OptionList)
        chosen = listed.highlighted_option
        joinable = [room for room in self._rooms.values() if room.joinable][:LISTED_ROOMS]
        listed.set_options(
            Option(plain(f"{r.code}  {r.game:<10} {r.players}/{r.capacity}  {r.host}"), r.code)
            for r in joinable
        )
        codes = [room.code for room in joinable]
        if chosen is not None and chosen.id in codes:
            listed.highlighted = codes.index(chosen.id)

    @property
    def _game(self) -> GameInfo:
        return list(self.hall.games.values())[self.query_one("#games", OptionList).highlighted or 0]

    def _show_ticket(self, game: str | None) -> None:
        self._queued = game is not None
        about = plain(self._game.description, "dim")
        if game is not None:
            about = plain(f"Looking for a match of {self.hall.games[game].title} ... Esc cancels.")
        self.query_one("#about", Static).update(about)
        self.query_one("#bot").disabled = not self._game.bot
        self.query_one("#ranked").disabled = self._game.drop_in

    def on_option_list_option_highlighted(self) -> None:
        if not self._queued:
            self._show_ticket(None)

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        if selected.option_list.id == "rooms":
            self.hall.do(self.client.join, selected.option_id)
        else:
            self.query_one("#play").focus()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if submitted.input.id == "code" and submitted.value.strip():
            link = submitted.value.strip().partition("?")[0]
            self.hall.do(self.client.join, link.rstrip("/").rpartition("/")[2])

    def action_play(self) -> None:
        self.hall.do(self.client.request, requests.Queue(self._game.name))

    def action_ranked(self) -> None:
        self.hall.do(self.client.request, requests.Queue(self._game.name, ranked=True))

    def action_create(self) -> None:
        self.hall.do(self.client.create, self._game.name)

    def action_bot(self) -> None:
        game = self._game

        async def play_bots() -> None:
            await self.client.create(game.name, private=True)
            for _ in range(max(game.min_seats - 1, 1)):
                await self.client.request(requests.AddBot())

        if game.bot:
            self.hall.do(play_bots)

    def action_back(self) -> None:
        if self._queued:
            self.hall.do(self.client.request, requests.Unqueue())
        self.query_one("#games").focus()
