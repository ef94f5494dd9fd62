"""What players say: cleaned and limited here, then passed to their room or their lobby channel."""

import time
from typing import TYPE_CHECKING

from playhall.hall.allowance import Allowance
from playhall.hall.connection import Connection
from playhall.hall.foyer.lobby import Lobby, Remark
from playhall.hall.venue import Answer
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Chat, TypingNotice
from playhall.protocol.requests import Say, Typing
from playhall.protocol.text import clean

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class ChatDesk:
    def __init__(self, hall: "Hall", lobby: Lobby) -> None:
        self._hall = hall
        self._lobby = lobby
        rate, burst = hall.settings.chat_rate, hall.settings.chat_burst
        limit = f"Too much chat: the limit is {rate:g} a second, in bursts of {burst}."
        self._lines = Allowance(burst, rate, limit)
        self._notices = Allowance(burst, rate, limit)
        self._typists: set[Connection] = set()
        hall.handle(Say, self._say)
        hall.handle(Typing, self._typing)
        hall.gateway.on_departed.append(self._typists.discard)

    def say_in_lobby(self, connection: Connection, text: str) -> None:
        chat = Chat(connection.person, self._admit(connection, text), None, round(time.time(), 3))
        self._lobby.publish(Remark(self._lobby.channel_of(connection), chat=chat))

    def type_in_lobby(self, connection: Connection, typing: bool) -> None:
        if self._worth_telling(connection, typing):
            notice = TypingNotice(connection.person, typing)
            self._lobby.publish(Remark(self._lobby.channel_of(connection), typing=notice))

    def _say(self, connection: Connection, request: Say) -> Answer:
        if connection.venue is not None:
            return connection.venue.handle(connection, Say(self._admit(connection, request.text)))
        self.say_in_lobby(connection, request.text)
        return None

    def _typing(self, connection: Connection, request: Typing) -> Answer:
        if connection.venue is None:
            self.type_in_lobby(connection, request.typing)
        elif self._worth_telling(connection, request.typing):
            return connection.venue.handle(connection, request)
        return None

    def _admit(self, connection: Connection, text: str) -> str:
        self._hall.accounts.sanctions.check_voice(connection.person.id)
        text = clean(text, "chat line", self._hall.settings.chat_length)
        self._lines.spend(connection.person.id)
        return text

    def _worth_telling(self, connection: Connection, typing: bool) -> bool:
        """Surplus notices are dropped unrefused, but never the stop that follows a start."""
        if self._hall.accounts.sanctions.muted(connection.person.id):
            return False
        if not typing and connection in self._typists:
            self._typists.remove(connection)
            return True
        try:
            self._notices.spend(connection.person.id)
        except Refusal:
            return False
        if typing:
            self._typists.add(connection)
        return True
