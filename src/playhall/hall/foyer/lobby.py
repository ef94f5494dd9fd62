"""Everyone who is not in a room, in channels of bounded size, and the news that they watch."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from playhall.hall.connection import Connection
from playhall.hall.foyer.census import Census, Move, Turnover
from playhall.hall.foyer.room_list import RoomList
from playhall.protocol import requests
from playhall.protocol.acks import LobbyState
from playhall.protocol.events import Chat, Presence, TypingNotice
from playhall.protocol.message import Message, event

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

HISTORY = 50
ROUND_SECONDS = 0.25
CHANNEL_SECONDS = 0.02
"""The pause between two channels of a round, so that no round holds the loop for long."""
TYPISTS = 10
"""The most typing notices that a channel is told of in one round."""


class Remark(Struct, tag=True):
    """A line or a typing notice for one channel."""

    channel: int
    chat: Chat | None = None
    typing: TypingNotice | None = None


News = Remark | Turnover


class Channel:
    def __init__(self, number: int) -> None:
        self.number = number
        self.members: dict[Connection, None] = {}
        self.watchers: dict[Connection, None] = {}
        self.elsewhere = 0
        """Its members on other nodes."""
        self.history: deque[Chat] = deque(maxlen=HISTORY)
        self.unseen: set[Connection] = set()
        """Members of whom nobody has been told. If they go now, nobody needs to be."""
        self.unreported: dict[str, Move] = {}
        self.moves: dict[str, Move] = {}
        """Due to the watchers, as is `typing`."""
        self.typing: dict[str, TypingNotice] = {}
        self.online = 0
        """As the watchers last heard it."""


class Lobby:
    def __init__(self, hall: "Hall", rooms: RoomList) -> None:
        self.node = ""
        self.census = Census()
        self.publish: Callable[[News], None] = self.hear
        """Has every node `hear` the news, this one included."""
        self.listeners: list[Callable[[Remark], None]] = []
        """Hear each remark at once, in whichever channel."""
        self._hall = hall
        self._rooms = rooms
        self._channels: list[Channel] = []
        self._channel_of: dict[Connection, Channel] = {}
        self._watching: set[Connection] = set()
        self._first_free = 0
        self._reported = 0
        hall.gateway.on_arrived.append(self._place)
        hall.gateway.on_placed.append(self._place)
        hall.gateway.on_departed.append(self._depart)
        hall.accounts.names.on_renamed.append(self._renamed)
        hall.handle(requests.Lobby, self._watch)
        hall.every(ROUND_SECONDS, self._round)

    def channel_of(self, connection: Connection) -> int:
        """The first channel stands in for that of someone in a room."""
        channel = self._channel_of.get(connection)
        return 0 if channel is None else channel.number

    def _renamed(self, connection: Connection) -> None:
        if channel := self._channel_of.get(connection):
            person = connection.person
            channel.unreported[person.id] = Move(channel.number, person, True)

    def _exclude(self, connection: Connection) -> None:
        channel = self._channel_of.pop(connection, None)
        if channel is None:
            return
        del channel.members[connection]
        channel.watchers.pop(connection, None)
        self._first_free = min(self._first_free, channel.number)
        person = connection.person
        if connection in channel.unseen:
            channel.unseen.remove(connection)
            del channel.unreported[person.id]
        else:
            channel.unreported[person.id] = Move(channel.number, person, False)

    def _place(self, connection: Connection) -> None:
        if connection.venue is not None:
            self._exclude(connection)
        elif connection not in self._channel_of:
            channel, person = self._free_channel(), connection.person
            self._channel_of[connection] = channel
            channel.members[connection] = None
            if connection in self._watching:
                channel.watchers[connection] = None
            if person.id not in channel.unreported:
                channel.unseen.add(connection)
            channel.unreported[person.id] = Move(channel.number, person, True)

    def _depart(self, connection: Connection) -> None:
        self._watching.discard(connection)
        self._exclude(connection)

    def _free_channel(self) -> Channel:
        while True:
            channel = self._channel(self._first_free)
            if len(channel.members) + channel.elsewhere < self._hall.settings.channel_size:
                return channel
            self._first_free += 1

    def _channel(self, number: int) -> Channel:
        while number >= len(self._channels):
            self._channels.append(Channel(len(self._channels)))
        return self._channels[number]

    def _online(self) -> int:
        return len(self._hall.gateway.connections) + self.census.online(besides=self.node)

    def _watch(self, connection: Connection, request: requests.Lobby) -> LobbyState | None:
        channel = self._channel(self.channel_of(connection))
        if not request.watch:
            self._watching.discard(connection)
            channel.watchers.pop(connection, None)
            return None
        self._watching.add(connection)
        if connection in channel.members:
            channel.watchers[connection] = None
        channel.unseen.clear()
        people = [member.person for member in channel.members]
        people += self.census.people(channel.number, besides=self.node)
        return LobbyState(self._online(), people, list(channel.history), self._rooms.front_page())

    def hear(self, news: News) -> None:
        if isinstance(news, Turnover):
            self.census.record(news)
            for move in news.moves:
                self._channel(move.channel).moves[move.person.id] = move
            for number in {move.channel for move in news.moves}:
                self._channels[number].elsewhere = len(self.census.people(number, self.node))
                self._first_free = min(self._first_free, number)
            return
        channel = self._channel(news.channel)
        if news.chat is not None:
            channel.history.append(news.chat)
            channel.typing.pop(news.chat.sender.id, None)
            self._hall.outbox.chat(event(news.chat), channel.members)
        elif news.typing is not None:
            channel.typing[news.typing.sender.id] = news.typing
        for listener in self.listeners:
            listener(news)

    async def _round(self) -> None:
        self._report()
        changes = self._rooms.changes()
        listings = None if changes is None else event(changes)
        for channel in self._channels:
            if self._brief(channel, listings):
                await asyncio.sleep(CHANNEL_SECONDS)

    def _report(self) -> None:
        online, moves = len(self._hall.gateway.connections), list[Move]()
        for channel in self._channels:
            moves += channel.unreported.values()
            channel.unreported.clear()
            channel.unseen.clear()
        if moves or online != self._reported:
            self._reported = online
            self.publish(Turnover(self.node, online, moves))

    def _brief(self, channel: Channel, listings: Message | None) -> bool:
        """Tells a channel's watchers what is new, in one write each. False if it told nobody."""
        moves, typing, online = channel.moves.values(), channel.typing.values(), self._online()
        told = bool(channel.watchers and (moves or typing or listings or online != channel.online))
        if told:
            send = self._hall.outbox.chat
            if moves or online != channel.online:
                joined = [move.person for move in moves if move.present]
                left = [move.person for move in moves if not move.present]
                send(event(Presence(online, joined, left)), channel.watchers)
            for notice in list(typing)[-TYPISTS:]:
                others = [w for w in channel.watchers if w.person.id != notice.sender.id]
                send(event(notice), others)
            if listings:
                send(listings, channel.watchers)
        channel.moves.clear()
        channel.typing.clear()
        channel.online = online
        return told
