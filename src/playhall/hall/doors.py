"""The ways into a room, and the requests that a connection passes on to its own."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from playhall.engine.rules import Rules
from playhall.hall.allowance import Allowance
from playhall.hall.connection import Connection
from playhall.hall.hooks import pending
from playhall.hall.rooms.live_room import LiveRoom, Role
from playhall.hall.venue import Answer, Attendee, Venue
from playhall.protocol import requests
from playhall.protocol.acks import Ack, Entered
from playhall.protocol.errors import Refusal
from playhall.protocol.text import fold

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

PASSED_ON = (
    requests.Leave,
    requests.Pick,
    requests.Ready,
    requests.Start,
    requests.Kick,
    requests.AddBot,
    requests.Resync,
)


class Doors:
    def __init__(self, hall: "Hall") -> None:
        self.hall = hall
        self.wrong_codes = Allowance.hourly(hall.settings.address_wrong_codes, "wrong codes")
        hall.handle(requests.Create, self._create)
        hall.handle(requests.Join, self._join)
        hall.handle(requests.Rematch, self._rematch if hall.hooks.load_player else self._pass_on)
        for kind in PASSED_ON:
            hall.handle(kind, self._pass_on)

    def check_free(self, connection: Connection) -> None:
        """Raises `already_seated` unless the connection may go to another room."""
        venue = connection.venue
        if venue is not None and venue.holds(connection):
            raise already_seated(venue.code)

    def with_data(self, connection: Connection, rules: Rules, then: Callable[[], Answer]) -> Answer:
        """Calls `then` once `connection.data` is what `load_player` has for this game."""
        if self.hall.hooks.load_player is None:
            return then()
        return self._load_data(connection, rules, then)

    async def _load_data(
        self, connection: Connection, rules: Rules, then: Callable[[], Answer]
    ) -> Ack | None:
        assert self.hall.hooks.load_player is not None
        async with asyncio.timeout(self.hall.settings.job_timeout):
            member = await self.hall.accounts.member(connection)
            loaded = await pending("load_player", self.hall.hooks.load_player(member, rules.name))
        connection.data = None if loaded is None else msgspec.json.encode(loaded)
        if connection.data is not None:
            # Data of the wrong shape must fail this request, and not the whole match later.
            msgspec.json.decode(connection.data, type=rules.data_type)
        answer = None if connection.closed else then()
        return answer if answer is None or isinstance(answer, Ack) else await answer

    def _create(self, connection: Connection, request: requests.Create) -> Answer:
        rules = self.hall.rules(request.game)
        options = rules.options(request.options)
        role: Role = "screen" if request.screen else "player"
        if request.screen and not rules.game.spectators:
            raise Refusal("forbidden", f"{rules.title} has no view for a host screen.")
        self.check_free(connection)
        opening = partial(self.open, connection, rules, options, request.private, role)
        return self.with_data(connection, rules, opening)

    def open(
        self,
        connection: Connection,
        rules: Rules,
        options: msgspec.Struct,
        private: bool,
        role: Role,
    ) -> Answer:
        self.check_free(connection)
        return self.hall.owner.open(rules, options, private).enter(connection, role)

    def _join(self, connection: Connection, request: requests.Join) -> Answer:
        self.check_free(connection)
        self.wrong_codes.check(connection.address)
        return self.join(
            connection, fold(request.code), "spectator" if request.spectate else "player"
        )

    def join(self, connection: Connection, code: str, role: Role) -> Answer:
        room = self.hall.owner.rooms.get(code)
        if room is None:
            raise self.no_such_room(connection, code)

        def enter() -> Answer:
            self.check_free(connection)
            return let_in(room, connection, role)

        return self.with_data(connection, room.room.rules, enter)

    def no_such_room(self, connection: Connection, code: str) -> Refusal:
        self.wrong_codes.spend(connection.address)
        return Refusal("no_such_room", f"There is no room with the code {code[:12]!r}.")

    async def find_seat(self, player: str) -> object:
        """Looks up what `resume` needs. One node alone has all seats at hand."""
        return None

    def resume(self, connection: Connection, found: object) -> Awaitable[None] | None:
        """Puts a returning player back in their room, if they have one."""
        if (room := self.hall.owner.seats.get(connection.person.id)) is not None:
            room.resume(connection)
        return None

    def evict(self, player: str, message: str) -> Awaitable[None] | None:
        """Takes a player's seat, as a ban does. For one on another node, it says when."""
        if (room := self.hall.owner.seats.get(player)) is not None:
            room.remove(player, "kicked", message)
        return None

    def _rematch(self, connection: Connection, request: requests.Rematch) -> Answer:
        rules = self.hall.rules(_venue(connection).game)
        return self.with_data(connection, rules, partial(self._pass_on, connection, request))

    def _pass_on(self, connection: Connection, request: requests.Request) -> Answer:
        return _venue(connection).handle(connection, request)


def already_seated(code: str) -> Refusal:
    return Refusal("already_seated", f"You are already in room {code}. Leave it first.")


def let_in(room: LiveRoom, attendee: Attendee, role: Role) -> Entered:
    if room.closed:
        raise Refusal("no_such_room", "That room has just closed.")
    if room.room.facts.ranked and role == "player":
        raise room.room.why_closed() or Refusal("forbidden", "That room is a ranked match.")
    return room.enter(attendee, role)


def _venue(connection: Connection) -> Venue:
    if connection.venue is None:
        raise Refusal("not_seated", "You are not in a room.")
    return connection.venue
