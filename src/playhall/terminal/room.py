"""A room: the wait and the picks, then the match, then its result."""

from typing import TYPE_CHECKING

import msgspec
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Center, Horizontal, Vertical
from textual.widgets import Button, OptionList, Static
from textual.widgets.option_list import Option

from playhall.client import Update
from playhall.game import Character
from playhall.protocol import requests
from playhall.protocol.events import Event, Rated, Room, TakenSeat
from playhall.terminal.boards import board_for
from playhall.terminal.frame import HallScreen
from playhall.terminal.lettering import large, plain, seat_color

if TYPE_CHECKING:
    from playhall.terminal.app import PlayhallApp

SHOWN_SEATS = 8


class RoomScreen(HallScreen):
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("g", "ready", "Ready"),
        Binding("b", "bot", "Add a bot"),
        Binding("y", "rematch(True)", "Rematch"),
        Binding("n", "rematch(False)", "No more"),
        Binding("t", "focus_on('say')", "Chat"),
        Binding("escape", "back", "Back", show=False),
        Binding("ctrl+l", "leave", "Leave"),
    ]

    def __init__(self, hall: "PlayhallApp", room: Room) -> None:
        self.game = hall.games[room.game]
        super().__init__(hall, f"{self.game.title} · Room {room.code}")
        self.room = room
        self._characters = msgspec.json.decode(self.game.characters, type=list[Character])
        self._board = board_for(room.game)(hall)
        self._phase = ""

    def compose_main(self) -> ComposeResult:
        with Vertical(id="waiting"):
            yield Static(id="invite")
            yield OptionList(id="characters")
            with Horizontal(classes="buttons"):
                yield Button("Ready", "primary", action="screen.ready", id="ready", compact=True)
                yield Button("Add a bot", action="screen.bot", id="bot", compact=True)
                yield Button("Leave", action="screen.leave", compact=True)
        yield self._board
        with Vertical(id="result"):
            yield Center(Static(id="banner"))
            yield Static(id="verdict")
            with Horizontal(classes="buttons", id="votes"):
                yield Button(
                    "Yes", "primary", action="screen.rematch(True)", id="yes", compact=True
                )
                yield Button("No", action="screen.rematch(False)", id="no", compact=True)

    def on_mount(self) -> None:
        self.query_one("#characters").border_title = "Pick a character"
        self.listen(Room, self._show_room)
        self._stops.append(self.client.on(Update, lambda _: self._board.outdate()))
        self.listen(Event, self._board.show_event)
        self.listen(Rated, self._show_rating)
        self._show_room(self.client.room or self.room)

    def _own(self) -> TakenSeat | None:
        return next((taken for taken in self.room.seats if taken.seat == self.room.you), None)

    def _show_room(self, room: Room) -> None:
        if room.code != self.room.code:
            return
        self.room = room
        self.query_one("#people", Static).update(
            Text("\n").join(map(self._seat_line, room.seats[:SHOWN_SEATS]))
        )
        self.query_one("#waiting").display = room.phase == "waiting"
        self.query_one("#result").display = room.phase == "finished"
        self._board.display = room.phase != "waiting"
        if room.phase == "waiting":
            self._show_wait()
        elif room.phase == "finished":
            self._show_result()
        self._board.outdate()
        if room.phase != self._phase:
            self._phase = room.phase
            if self.focused is None or self.focused.id != "say":
                self.action_back()
        self.refresh_bindings()

    def _seat_line(self, taken: TakenSeat) -> Text:
        notes = [
            "you" if taken.seat == self.room.you else "",
            "bot" if taken.bot else "",
            taken.character or "",
            "away" if not taken.connected else "",
            "ready" if taken.ready and self.room.phase != "playing" else "",
        ]
        name = plain(f"■ {taken.name} ", seat_color(taken.seat))
        return Text.assemble(name, plain(", ".join(filter(None, notes)), "dim"))

    def _show_wait(self) -> None:
        room = self.room
        missing = room.needs - len(room.seats)
        wait = f"Waiting for {missing} more." if missing > 0 else "It starts when all are ready."
        link = plain(f"{self.hall.address.server}/r/{room.code}", "bold")
        self.query_one("#invite", Static).update(Text.assemble(f"{wait} Send this link:\n", link))
        choices = self.query_one("#characters", OptionList)
        choices.display = bool(self._characters)
        position = choices.highlighted
        choices.set_options(map(self._choice, self._characters))
        choices.highlighted = position or 0
        for button in ("ready", "bot"):
            self.query_one(f"#{button}").display = bool(self.check_action(button, ()))

    def _choice(self, character: Character) -> Option:
        holders = [taken for taken in self.room.seats if taken.character == character.id]
        label = plain(character.name or character.id, "bold")
        for taken in holders:
            label += plain(f" ■ {taken.name}", seat_color(taken.seat))
        return Option(Text.assemble(label, plain(f" {character.description}", "dim")), character.id)

    def _show_result(self) -> None:
        room, own = self.room, self._own()
        assert room.result is not None
        if room.result.reason == "void":
            words, color = "VOID", "#a9b1d6"
        elif not room.result.winners:
            words, color = "TIED", "#ffd166"
        elif own is None:
            words, color = "GAME OVER", "#a9b1d6"
        else:
            won = own.seat in room.result.winners
            words, color = ("YOU WON", "#7ee0a3") if won else ("YOU LOST", "#ff7a90")
        self.query_one("#banner", Static).update(large(words, "pagga", color))
        if own is None:
            verdict = ", ".join(t.name for t in room.seats if t.seat in room.result.winners)
        elif len(room.seats) < room.needs:
            verdict = "Your opponent has left. N for the lobby."
        elif own.ready:
            verdict = "Waiting for the others ..."
        else:
            asked = any(taken.ready and not taken.bot for taken in room.seats)
            verdict = f"{'A rematch is offered. ' if asked else ''}Play one more? (Y/N)"
        self.query_one("#verdict", Static).update(plain(verdict))
        self.query_one("#yes").display = bool(self.check_action("rematch", (True,)))

    def _show_rating(self, rated: Rated) -> None:
        for change in rated.changes:
            if change.id == self.client.player.id:
                gain = change.after - change.before
                self.show_line(plain(f"Your rating: {change.after:.0f} ({gain:+.0f})", "bold"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        room, own = self.room, self._own()
        if action == "ready":
            fixed = self.game.min_seats == self.game.max_seats and not self._characters
            return room.phase == "waiting" and own is not None and not (fixed or own.ready)
        if action == "bot":
            free = room.phase == "waiting" or (self.game.drop_in and room.phase == "playing")
            hosting = room.host == self.client.player.id and not room.ranked
            return self.game.bot and free and hosting and len(room.seats) < room.capacity
        if action == "rematch":
            possible = own is not None and not own.ready and len(room.seats) >= room.needs
            return room.phase == "finished" and (possible or parameters == (False,))
        return True

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.hall.do(self.client.pick, selected.option_id)

    def action_ready(self) -> None:
        self.hall.do(self.client.ready)

    def action_bot(self) -> None:
        self.hall.do(self.client.request, requests.AddBot())

    def action_rematch(self, accept: bool) -> None:
        self.hall.do(self.client.rematch, accept)

    def action_leave(self) -> None:
        self.hall.do(self.client.leave)

    def action_back(self) -> None:
        if self.room.phase == "playing":
            self._board.take_keys()
        elif self.room.phase == "waiting" and self._characters:
            self.query_one("#characters").focus()
        else:
            self.set_focus(None)
