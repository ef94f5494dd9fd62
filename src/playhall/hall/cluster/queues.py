"""One matchmaker for the cluster: that of the oldest node that is in reach and has a lease.

It keeps nothing that matters. When another takes over, each node tells it who is waiting.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Generator
from typing import TYPE_CHECKING, Any

from playhall.hall.cluster.calls import Call, Words
from playhall.hall.cluster.post import Note, Peer
from playhall.hall.matchmaking import orders
from playhall.hall.matchmaking.matchmaker import Matchmaker
from playhall.hall.venue import Answer, outcome
from playhall.protocol.acks import PartyCode
from playhall.protocol.events import Party, Queued

if TYPE_CHECKING:
    from playhall.hall.cluster.cluster import Cluster
    from playhall.hall.hall import Hall


class Submit(Call):
    order: orders.Order


class Company(Call):
    """Asks for the connected members of a player's party, its leader first."""

    player: str


class Tell(Note):
    players: list[str]
    queued: Queued | None
    party: Party | None


class Summon(Note):
    """Sends the receiver's players of a table to the node that will own its room."""

    pairing: orders.Pairing
    players: list[str]
    code: str
    owner: str


class SharedQueues:
    """The Queues of this node's ushers, and the Floor of its matchmaker."""

    def __init__(self, hall: "Hall", cluster: "Cluster") -> None:
        self._hall = hall
        self._cluster = cluster
        self._post = cluster.post
        self.leader = cluster.post.me
        self._matchmaker = Matchmaker(hall, self)
        self._gateways: dict[str, Peer] = {}
        """Of each player whom this node's matchmaker has heard of."""
        cluster.calls.serve(Submit, self._submit)
        cluster.calls.serve(Company, lambda _, note: list(self._matchmaker.company(note.player)))
        self._post.on_down.append(self._forget)

    def elect(self) -> bool:
        """True if the leader has changed. A node's name begins with the time that it started."""
        before, terms = self.leader, self._cluster.succession.terms
        nodes = self._post.me, *self._post.others()
        self.leader = min(nodes, key=lambda peer: (peer.name not in terms, peer.name))
        return self.leader is not before

    def submit(self, order: orders.Order) -> Answer:
        if isinstance(order, orders.Presence | orders.RestoreParty | orders.Unseated):
            self._post.send(self.leader, Submit(0, order))
            return None
        answer = self._cluster.calls.ask(self.leader, Submit(0, order))
        return _Pending(answer)

    def _submit(self, peer: Peer, note: Submit) -> Words | Awaitable[Words]:
        order, matchmaker = note.order, self._matchmaker
        if not isinstance(order, orders.Unseated):
            player = order.person.id if isinstance(order, orders.EnterParty) else order.player
            before = self._gateways.get(player)
            if isinstance(order, orders.Presence) and not order.connected:
                # The close of a connection that has been replaced changes nothing.
                if before is peer:
                    self._disconnect(player)
                return []
            if before is not peer:
                if before is not None:
                    self._disconnect(player)
                self._gateways[player] = peer
                if not isinstance(order, orders.Presence | orders.RestoreParty):
                    matchmaker.submit(orders.Presence(player, True))
        answer = matchmaker.submit(order)
        if isinstance(answer, PartyCode):
            return [answer.code]
        return [] if answer is None else _no_words(answer)

    def _disconnect(self, player: str) -> None:
        del self._gateways[player]
        self._matchmaker.submit(orders.Presence(player, False))

    def _forget(self, peer: Peer) -> None:
        for player in [player for player, at in self._gateways.items() if at is peer]:
            self._disconnect(player)

    def _by_gateway(self, players: tuple[str, ...]) -> dict[Peer, list[str]]:
        found = defaultdict(list)
        for player in players:
            if (peer := self._gateways.get(player)) is not None and peer.up:
                found[peer].append(player)
        return found

    def tell(self, players: tuple[str, ...], news: Queued | Party) -> None:
        for peer, own in self._by_gateway(players).items():
            parts = (news, None) if isinstance(news, Queued) else (None, news)
            self._post.send(peer, Tell(own, *parts))

    def seat(self, pairing: orders.Pairing) -> None:
        gateways = self._by_gateway(pairing.players)
        near = sorted(gateways, key=lambda peer: (-len(gateways[peer]), peer.beat.load))
        owner, code = self._cluster.place(pairing.game, near), self._hall.owner.new_code()
        for peer, own in gateways.items():
            self._post.send(peer, Summon(pairing, own, code, owner.name))
        # In case nobody reports back. The tickets of those who sat down have ended by then.
        asyncio.get_running_loop().call_later(
            2 * self._hall.store.lease_seconds, self._matchmaker.submit, orders.Unseated(pairing)
        )


class _Pending:
    """Unlike a coroutine, it may be left unawaited."""

    def __init__(self, words: "asyncio.Future[Words]") -> None:
        self._words = words

    def __await__(self) -> Generator[Any, None, PartyCode | None]:
        words = yield from self._words.__await__()
        return PartyCode(words[0]) if words else None


async def _no_words(answer: Answer) -> Words:
    await outcome(answer)
    return []
