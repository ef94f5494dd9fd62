"""Friends who queue together. The first member leads."""

from collections.abc import Callable, Sequence

from playhall.hall.matchmaking.orders import Floor
from playhall.lobby.codes import new_code
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Party, Person

MOST_MEMBERS = 16


def check_leads(members: Sequence[str], player: str) -> None:
    if not members or members[0] != player:
        raise Refusal("forbidden", "Only the leader of a party can queue for it.")


def check_fits(members: int, seats: int) -> None:
    if members > seats:
        raise Refusal("room_full", f"This game has {seats} seats: too few for your party.")


class Parties:
    def __init__(self, floor: Floor, changed: Callable[[str], None]) -> None:
        self._floor = floor
        self._changed = changed
        """Called with someone whose ticket no longer stands for their party."""
        self._members: dict[str, dict[str, Person]] = {}
        """By code."""
        self._codes: dict[str, str] = {}
        """By player."""
        self._away: dict[str, float] = {}
        """Since when. A member who reloads their page is still in the party."""

    def present(self, player: str) -> tuple[str, ...]:
        """The player, and those of their party who are connected."""
        code = self._codes.get(player)
        if code is None:
            return (player,)
        return tuple(member for member in self._members[code] if member not in self._away)

    def enter(self, person: Person, code: str | None) -> str:
        own = self._codes.get(person.id)
        if own is not None and code in (own, None):
            return own
        if code is None:
            code = new_code(self._members)
            self._members[code] = {}
        members = self._members.get(code)
        if members is None:
            raise Refusal("not_found", f"There is no party with the code {code[:12]!r}.")
        if len(members) >= MOST_MEMBERS:
            raise Refusal("room_full", f"A party has at most {MOST_MEMBERS} members.")
        self.quit(person.id)
        members[person.id] = person
        self._codes[person.id] = code
        self._announce(code)
        return code

    def restore(self, player: str, party: Party, now: float) -> None:
        """The other members count as away, until their own nodes speak for them."""
        assert party.code is not None
        if party.code not in self._members:
            self._members[party.code] = {}
        members = self._members[party.code]
        known = bool(members)
        for person in party.members:
            if person.id == player and self._codes.get(player) != party.code:
                self.quit(player)
            if person.id not in self._codes and (person.id == player or not known):
                members[person.id], self._codes[person.id] = person, party.code
                self._away[person.id] = now
        self.note(player, True, now)

    def quit(self, player: str) -> None:
        code = self._codes.pop(player, None)
        if code is None:
            return
        if self._away.pop(player, None) is None:
            self._changed(player)
            self._floor.tell((player,), Party(None, []))
        del self._members[code][player]
        if self._members[code]:
            self._floor.tell(tuple(self._members[code]), self._party(code))
        else:
            del self._members[code]

    def note(self, player: str, connected: bool, now: float) -> None:
        code = self._codes.get(player)
        if code is not None and not connected:
            self._away[player] = now
        elif code is not None:
            self._away.pop(player, None)
            self._announce(code)

    def expire(self, before: float) -> None:
        for player in [player for player, since in self._away.items() if since <= before]:
            self.quit(player)

    def _announce(self, code: str) -> None:
        members = tuple(self._members[code])
        for member in members:
            self._changed(member)
        self._floor.tell(members, self._party(code))

    def _party(self, code: str) -> Party:
        return Party(code, list(self._members[code].values()))
