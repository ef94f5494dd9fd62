"""Who is online, and in which lobby channel, as each node last reported it."""

from collections import defaultdict

from msgspec import Struct

from playhall.protocol.events import Person


class Move(Struct, array_like=True, gc=False):
    """Someone came into a channel, or went from it."""

    channel: int
    person: Person
    present: bool


class Turnover(Struct, tag=True):
    """One node's changes since its last report."""

    node: str
    online: int
    moves: list[Move]


class Census:
    def __init__(self) -> None:
        self._online: dict[str, int] = {}
        self._people: defaultdict[int, dict[str, dict[str, Person]]] = defaultdict(dict)
        """By channel, node and player."""

    def record(self, turnover: Turnover) -> None:
        self._online[turnover.node] = turnover.online
        if not turnover.online:
            del self._online[turnover.node]
        for move in turnover.moves:
            people = self._people[move.channel].setdefault(turnover.node, {})
            if move.present:
                people[move.person.id] = move.person
            else:
                people.pop(move.person.id, None)
                if not people:
                    del self._people[move.channel][turnover.node]

    def statement(self, node: str, present: bool) -> Turnover:
        """A turnover in which everyone on that node comes, or goes."""
        moves = [
            Move(channel, person, present)
            for channel, nodes in self._people.items()
            for person in nodes.get(node, {}).values()
        ]
        return Turnover(node, self._online.get(node, 0) if present else 0, moves)

    def online(self, besides: str) -> int:
        """On the other nodes. A node knows its own players better than its last report does."""
        return sum(count for node, count in self._online.items() if node != besides)

    def people(self, channel: int, besides: str) -> list[Person]:
        nodes = self._people[channel].items()
        return [person for node, people in nodes if node != besides for person in people.values()]
