"""Any other game: its view as JSON, and moves typed as `action name=value`."""

import shlex
from typing import Any

import msgspec
from rich.json import JSON
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from playhall.protocol.events import Event, Room
from playhall.terminal.boards.board import Board
from playhall.terminal.lettering import plain


def _value(typed: str) -> Any:
    try:
        return msgspec.json.decode(typed)
    except msgspec.DecodeError:
        return typed


class PlainBoard(Board, can_focus=False):
    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(id="json"))
        yield Static(id="last")
        yield Input(placeholder="A move, such as: place cell=4", id="move")

    def draw(self, room: Room, view: Any, time: float) -> None:
        self.query_one("#json", Static).update(JSON.from_data(view, ensure_ascii=True))

    def show_event(self, event: Event) -> None:
        self.query_one("#last", Static).update(plain(f"{event.name} {bytes(event.data).decode()}"))

    def take_keys(self) -> None:
        self.query_one(Input).focus()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        try:
            action, *words = shlex.split(submitted.value)
            args = {name: _value(value) for name, value in (w.split("=", 1) for w in words)}
        except ValueError:
            self.hall.warn("Type an action, then its arguments as name=value.")
            return
        submitted.input.clear()
        self.act(action, **args)
