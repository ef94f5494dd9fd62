"""What must hold once a cluster has been through anything, checked against its store."""

import json
from collections import Counter, defaultdict

from playhall.engine.frame import read_frame
from playhall.store import Store, history, replays
from tests.cluster.ledger import Ledger


class Witness:
    """What the clients were told."""

    def __init__(self):
        self.acknowledged = []
        self.players = set()
        self.views = defaultdict(list)
        """By match, as are `results`."""
        self.results = defaultdict(list)

    def read(self, events):
        """Takes in all that one connection was sent."""
        room, numbers = None, []
        for name, body in events:
            if name == "welcome":
                self.players.add(body["player"]["id"])
            elif name == "room":
                room = body
                if room["result"]:
                    self.results[room["match"]].append(room["result"])
            elif name == "state":
                numbers.append(body["v"])
                self.views[room["match"]].append(body["view"])
        assert numbers == sorted(set(numbers)), "v fell within a connection"


def audit(url, witness):
    """Call it after every node has stopped. Returns the results that are stored."""
    store = Store(url)
    try:
        marks, results, seated = {}, {}, Counter()
        for row in store.open():
            facts = json.loads(row.head)["facts"]
            seated.update(seat["id"] for seat in facts["seats"])
            if facts["phase"] == "playing":
                marks[facts["match"]] = read_frame(Ledger, row.snapshot).game.marks
        assert set(seated.values()) <= {1}, "a player has two seats"

        played, ranked = Counter(), Counter()
        for player in witness.players:
            for match in _matches(store, player):
                replay = store.read(replays.load, match, 30)
                results[match] = finished = replay.finished
                marks[match] = read_frame(Ledger, replay.snapshots[-1]).game.marks
                played[player] += finished.result.reason != "void"
                ranked[player] += finished.result.reason != "void" and finished.ranked

        stored = Counter(mark for match in marks.values() for mark in match)
        assert not set(witness.acknowledged) - set(stored), "an acknowledged move is lost"
        assert set(stored.values()) <= {1}, "a move was applied twice"
        for match, views in witness.views.items():
            for view in views:
                assert view == marks[match][: len(view)], "a match had two histories"
        for match, seen in witness.results.items():
            result = results[match].result
            assert all(r == {"winners": result.winners, "reason": result.reason} for r in seen)
        for player in witness.players:
            games = store.read(history.profile, player).games
            assert sum(g.wins + g.losses + g.draws for g in games) == played[player]
            assert sum(len(g.ratings) for g in games) == ranked[player], "a rating changed twice"
        return [finished.result for finished in results.values()]
    finally:
        store.close()


def _matches(store, player):
    found, cursor = [], None
    while True:
        page = store.read(history.page, player, None, cursor, 30)
        found += [match.id for match in page.matches]
        if not page.next:
            assert len(found) == len(set(found)), "a result is stored twice"
            return found
        cursor = history.read_cursor(page.next)
