"""Rock-paper-scissors."""

from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Center, Horizontal
from textual.widgets import Button, Static

from playhall.protocol.events import Room
from playhall.terminal.boards.board import Board, name_at
from playhall.terminal.lettering import large, plain, seat_color

HANDS = ("rock", "paper", "scissors")


class HandsBoard(Board):
    BINDINGS = [
        Binding(f"{hand[0]},{number}", f"throw('{hand}')", hand.title())
        for number, hand in enumerate(HANDS, 1)
    ]

    def compose(self) -> ComposeResult:
        yield Static(id="rivals")
        yield Center(Static(id="points"))
        yield Static(id="last")
        yield Static(id="turn")
        with Horizontal(classes="buttons", id="hands"):
            yield from (Button(hand.title(), id=hand) for hand in HANDS)

    def draw(self, room: Room, view: Any, time: float) -> None:
        first = room.you or 0
        order = (first, 1 - first)
        names = [plain(name_at(room, seat), f"bold {seat_color(seat)}") for seat in order]
        self.query_one("#rivals", Static).update(Text("  vs  ").join(names))
        points = " - ".join(str(view["scores"][seat]) for seat in order)
        self.query_one("#points", Static).update(large(points, "ansi_regular"))
        story = ""
        if last := view["last"]:
            hands = " against ".join(last["hands"][seat] for seat in order).capitalize()
            winner = last["winner"]
            story = f"{hands}: {'a tie' if winner is None else f'{name_at(room, winner)} scores'}."
        self.query_one("#last", Static).update(plain(story))
        playing = room.phase == "playing" and room.you is not None
        prompt = "Your opponent has thrown." if view["thrown"][order[1]] else "Throw a hand."
        if view["hand"]:
            prompt = f"You threw {view['hand']}. Waiting ..."
        self.query_one("#turn", Static).update(plain(prompt if playing else "", "bold"))
        self.query_one("#hands").display = playing

    def on_button_pressed(self, pressed: Button.Pressed) -> None:
        self.action_throw(pressed.button.id or "")

    def action_throw(self, hand: str) -> None:
        self.act("throw", hand=hand)
