"""The app: holds the client, and shows the screen that fits where its player is."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.binding import Binding

from playhall.protocol.errors import Refusal
from playhall.protocol.text import defuse
from playhall.terminal.address import Address
from playhall.terminal.memory import Memory
from playhall.terminal.title import TitleScreen

if TYPE_CHECKING:
    from playhall.client import Client, Status
    from playhall.protocol.events import Left
    from playhall.protocol.records import GameInfo


class PlayhallApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "Playhall"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("ctrl+q,ctrl+c", "quit", "Quit", priority=True, key_display="^q")]

    client: "Client"

    def __init__(self, address: Address, memory: Memory, name: str | None = None) -> None:
        super().__init__()
        self.address = address
        self.games: dict[str, GameInfo] = {}
        self.player_name = name
        self._memory = memory
        self._invitation = address.code
        self._showing: str | None = None
        """The code of the room on the screen, "" in the lobby, None at the title."""

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self.push_screen(TitleScreen(self))

    def remembers(self) -> bool:
        return self._memory.token(self.address.server) is not None

    async def enter(self) -> str | None:
        """Connects, and leaves the title. Returns what went wrong, if anything did."""
        # The network libraries take longer to import than the title does to draw.
        await asyncio.to_thread(import_module, "playhall.client")
        from playhall.client import Client, Disconnected, Status
        from playhall.protocol import events, requests

        server = self.address.server
        token = self._memory.token(server)
        client = Client(server, token=token) if token else Client(server, name=self.player_name)
        try:
            await client.connect()
            self.games = {game.name: game for game in await client.games()}
        except Disconnected:
            await client.close()
            return (
                f"No Playhall server answers at {server}.\n"
                "Start one in another terminal with:  playhall serve\n"
                "Then press Enter."
            )
        except Refusal as why:
            if why.code == "bad_token":
                self._memory.keep(server, None)
                return "This server no longer knows you. Choose a name to start anew."
            return why.message
        self.client = client
        self._memory.keep(server, client.token)
        if self.player_name and token:
            await self.attempt(client.request(requests.Rename(self.player_name)))
        if self._invitation and (not client.room or client.room.code != self._invitation.upper()):
            await self.attempt(client.join(self._invitation))
        self._invitation = None
        client.on(events.Room, lambda _: self.call_later(self._route))
        client.on(events.Left, self._left)
        client.on(Status, self._link_changed)
        self.call_later(self._route)
        return None

    async def _route(self) -> None:
        from playhall.terminal.lobby import LobbyScreen
        from playhall.terminal.room import RoomScreen

        room = self.client.room
        wanted = "" if room is None else room.code
        if wanted != self._showing and self.client.status.link != "closed":
            self._showing = wanted
            await self.switch_screen(LobbyScreen(self) if room is None else RoomScreen(self, room))

    def _left(self, left: "Left") -> None:
        if left.message:
            self.warn(left.message)
        self.call_later(self._route)

    def _link_changed(self, status: "Status") -> None:
        if status.link == "closed" and self._showing is not None and self.is_running:
            self._showing = None
            self.call_later(self.switch_screen, TitleScreen(self, status.why))

    def warn(self, message: str) -> None:
        self.notify(defuse(message), severity="warning", timeout=3, markup=False)

    async def attempt(self, request: Awaitable[Any]) -> bool:
        """Shows a refusal, in place of raising it."""
        try:
            await request
        except (Refusal, ConnectionError) as why:
            self.warn(str(why))
            return False
        return True

    def do(self, request: Callable[..., Awaitable[Any]], *args: Any, **named: Any) -> None:
        """Makes a request without holding up the screen."""

        async def work() -> None:
            await self.attempt(request(*args, **named))

        self.run_worker(work)  # type: ignore[arg-type]

    async def on_unmount(self) -> None:
        self._showing = None
        if hasattr(self, "client"):
            await self.client.close()
