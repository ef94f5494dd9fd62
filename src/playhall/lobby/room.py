"""A room's own rules: seats, picks, readiness, rematch votes and the tally."""

from bisect import insort
from collections import Counter
from operator import attrgetter

import msgspec
from msgspec import Raw, Struct

from playhall.engine import bugs
from playhall.engine.rules import Rules
from playhall.game import Player, Seat
from playhall.lobby.codes import match_id
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Listing, Person, Result, RoomFacts, Series, TakenSeat

_encode = msgspec.json.Encoder().encode
_by_seat = attrgetter("seat")

RANKED_MATCHES = 5
"""Then a room's rematches are casual, or whoever throws them could lift a friend to the top."""


class Head(Struct, omit_defaults=True):
    """All of a room but its match, stored as JSON."""

    facts: RoomFacts
    number: int = 0
    """Of the current or last match, from 1."""
    opener: Seat = 0
    same_opener: bool = False
    screen: Person | None = None
    """A host who does not play."""
    data: dict[Seat, Raw] = {}
    """From `load_player`."""
    leavers: list[TakenSeat] = []
    """Those who left the current match."""
    since: dict[str, float] = {}
    """When late joiners sat down, in match time: a replay shows them their own stay alone."""
    until: dict[str, float] = {}


_decode_head = msgspec.json.Decoder(Head).decode


class Room:
    """A method that raises a Refusal has changed nothing."""

    __slots__ = ("_players", "facts", "head", "id", "options", "rules")

    def __init__(self, room_id: int, rules: Rules, head: Head, options: Struct) -> None:
        self.id = room_id
        self.rules = rules
        self.head = head
        self.facts = head.facts
        self.options = options
        self._players: dict[Seat, Player] | None = None

    @classmethod
    def new(
        cls, room_id: int, code: str, rules: Rules, options: Struct, private: bool, ranked: bool
    ) -> "Room":
        capacity = max(rules.min_seats, min(rules.game.capacity(options), rules.max_seats))
        facts = RoomFacts(
            code=code,
            game=rules.name,
            phase="waiting",
            seats=[],
            result=None,
            series=Series(0, {}, 0),
            host=None,
            private=private,
            ranked=ranked,
            needs=rules.min_seats,
            capacity=capacity,
            options=Raw(_encode(options)),
            match=None,
            spectators=0,
        )
        return cls(room_id, rules, Head(facts), options)

    @classmethod
    def load(cls, room_id: int, rules: Rules, stored: bytes) -> "Room":
        head = _decode_head(stored)
        head.facts.spectators = 0
        options = rules.stored_options(head.facts.options)
        head.facts.options = Raw(_encode(options))
        return cls(room_id, rules, head, options)

    def dump(self) -> bytes:
        return _encode(self.head)

    def change_rules(self, rules: Rules, options: Struct) -> None:
        self.rules, self.options = rules, options
        self.facts.options = Raw(_encode(options))
        self._players = None

    @property
    def opener(self) -> Seat:
        return self.head.opener

    @property
    def capacity(self) -> int:
        return self.facts.capacity

    @property
    def awaits_ranked(self) -> bool:
        return self.facts.ranked and self.facts.phase == "waiting"

    def players(self) -> dict[Seat, Player]:
        if self._players is None:
            self._players = {taken.seat: self._player(taken) for taken in self.facts.seats}
        return self._players

    def _player(self, taken: TakenSeat) -> Player:
        stored = self.head.data.get(taken.seat)
        data = None if stored is None else msgspec.json.decode(stored, type=self.rules.data_type)
        return Player(
            taken.id, taken.name, taken.character, taken.team, taken.bot, taken.connected, data
        )

    def teams(self) -> list[list[Seat]] | None:
        if not self.rules.game.teams:
            return None
        teams: list[list[Seat]] = [[] for _ in range(self.rules.game.teams)]
        for taken in self.entrants():
            teams[taken.team or 0].append(taken.seat)
        return [sorted(set(team)) for team in teams if team]

    def entrants(self) -> list[TakenSeat]:
        """Everyone who has played in the current match, each once."""
        if not self.head.leavers:
            return self.facts.seats
        return list({taken.id: taken for taken in self.head.leavers + self.facts.seats}.values())

    def at(self, seat: Seat | None) -> TakenSeat:
        for taken in self.facts.seats:
            if taken.seat == seat:
                return taken
        raise Refusal("not_seated", "That needs a seat, and nobody is in this one.")

    def seat_of(self, player: str) -> TakenSeat | None:
        for taken in self.facts.seats:
            if taken.id == player:
                return taken
        return None

    def people(self) -> list[str]:
        """The ids of those whom the room is kept for: not bots, and not spectators."""
        screen = [] if self.head.screen is None else [self.head.screen.id]
        return screen + [taken.id for taken in self.facts.seats if not taken.bot]

    def why_closed(self) -> Refusal | None:
        """Why nobody can sit down now."""
        facts = self.facts
        if len(facts.seats) >= facts.capacity:
            return Refusal("room_full", f"All {facts.capacity} seats of this room are taken.")
        if facts.phase == "finished":
            return Refusal("wrong_phase", "This room's match is over.")
        if facts.phase == "playing" and (facts.ranked or not self.rules.late_join):
            return Refusal("wrong_phase", "This room's match has already begun.")
        return None

    def sit(self, person: Person, *, team: int | None = None, bot: bool = False) -> TakenSeat:
        if why := self.why_closed():
            raise why
        seats = self.facts.seats
        seat = next((free for free, taken in enumerate(seats) if taken.seat != free), len(seats))
        if self.rules.game.teams and team is None:
            sizes = Counter(taken.team for taken in seats)
            team = min(range(self.rules.game.teams), key=sizes.__getitem__)
        taken = TakenSeat(
            seat, person.id, person.name, True, None, bot, person.registered, bot, team
        )
        insort(seats, taken, key=_by_seat)
        if self.facts.phase == "playing":
            self._give_character(taken)
        if self.facts.host is None and not bot:
            self.facts.host = person.id
        self._players = None
        return taken

    def stand(self, taken: TakenSeat) -> None:
        self.facts.seats.remove(taken)
        self.head.data.pop(taken.seat, None)
        if self.facts.host == taken.id:
            self.choose_host()
        self._players = None

    def note_joiner(self, taken: TakenSeat, now: float) -> None:
        if not self.rules.game.drop_in:
            self.head.since[taken.id] = now
            self.head.until.pop(taken.id, None)

    def note_leaver(self, taken: TakenSeat, now: float) -> None:
        # A drop-in world has no end, so its leavers would only pile up.
        if not self.rules.game.drop_in:
            self.head.until[taken.id] = now
            self.head.leavers = [*(t for t in self.head.leavers if t.id != taken.id), taken]

    def hand_to_bot(self, taken: TakenSeat, bot: Person) -> TakenSeat:
        self.stand(taken)
        heir = TakenSeat(taken.seat, bot.id, bot.name, True, taken.character, True, bot=True)
        heir.team = taken.team
        insort(self.facts.seats, heir, key=_by_seat)
        return heir

    def choose_host(self) -> None:
        self.facts.host = next(iter(self.people()), None)

    def update(self, taken: TakenSeat, connected: bool, person: Person | None = None) -> None:
        taken.connected = connected
        if person is not None:
            taken.name, taken.registered = person.name, person.registered
        self._players = None

    def keep_data(self, seat: Seat, data: bytes | None) -> None:
        if data is not None:
            self.head.data[seat] = Raw(data)
            self._players = None

    def pick(self, taken: TakenSeat, typed: str) -> None:
        self._before_start("pick")
        wanted = typed.strip().casefold()
        known = self.rules.characters
        character = next((c for c in known.values() if c.id.casefold() == wanted), None)
        if character is None:
            offer = f"Pick one of: {', '.join(known)}." if known else "This game has none."
            raise Refusal("bad_request", f"There is no character {typed[:40]!r}. {offer}")
        holders = sum(t.character == character.id and t is not taken for t in self.facts.seats)
        if holders >= character.capacity:
            raise Refusal("taken", f"{character.name or character.id} is already taken.")
        taken.character = character.id
        self._players = None

    def _give_character(self, taken: TakenSeat) -> None:
        """For bots and late joiners, who have no time to pick: the one with the most room."""
        if self.rules.characters and taken.character is None:
            used = Counter(other.character for other in self.facts.seats)
            known = list(self.rules.characters.values())
            first = self.id % len(known)
            choice = max(known[first:] + known[:first], key=lambda c: c.capacity - used[c.id])
            taken.character = choice.id
            self._players = None

    def ready(self, taken: TakenSeat, ready: bool) -> None:
        self._before_start("get ready")
        if ready and self.rules.characters and taken.character is None:
            raise Refusal("illegal", "Pick a character first.")
        taken.ready = ready

    def _before_start(self, what: str) -> None:
        if self.facts.phase != "waiting":
            raise Refusal("wrong_phase", f"You can only {what} before the match starts.")

    def vote(self, taken: TakenSeat, same_opener: bool = False) -> None:
        self.check_finished()
        if len(self.facts.seats) < self.facts.needs:
            raise Refusal("wrong_phase", "Too few players are left for a rematch.")
        taken.ready = True
        self.head.same_opener |= same_opener and not self.facts.ranked

    def check_finished(self) -> None:
        if self.facts.phase != "finished":
            raise Refusal("wrong_phase", "A rematch can only follow a finished match.")

    def due_to_start(self) -> bool:
        facts, rules = self.facts, self.rules
        if facts.phase == "playing" or len(facts.seats) < facts.needs:
            return False
        fixed = rules.min_seats == rules.max_seats and not rules.characters
        if facts.phase == "finished" or not (fixed or rules.game.drop_in):
            for taken in facts.seats:
                # The vote of someone who has gone since must not put their rating at stake.
                if not taken.ready or (facts.ranked and not taken.connected):
                    return False
        return self.game_agrees()

    def check_start(self) -> None:
        """Raises why the host cannot start now."""
        self._before_start("start")
        if len(self.facts.seats) < self.facts.needs:
            raise Refusal("illegal", f"This game needs at least {self.facts.needs} players.")
        if self.rules.characters and any(not (t.character or t.bot) for t in self.facts.seats):
            raise Refusal("illegal", "Everyone must pick a character first.")
        if not self.game_agrees():
            raise Refusal("illegal", "The game cannot start with these players.")

    def game_agrees(self) -> bool:
        if self.rules.game.teams > 1 and len({taken.team for taken in self.facts.seats}) < 2:
            return self.rules.late_join
        if "can_start" not in self.rules.hooks:
            return True
        try:
            return self.rules.game.can_start(self.players())
        except Exception as error:
            bugs.report(self.rules.name, "can_start", error)
            return False

    def start(self) -> None:
        head, facts = self.head, self.facts
        if facts.phase == "waiting":
            for taken in facts.seats:
                self._give_character(taken)
        if not (head.same_opener and head.opener in self.players()):
            head.opener = facts.seats[head.number % len(facts.seats)].seat
        head.same_opener = False
        head.number += 1
        facts.series.capped |= facts.ranked and head.number >= RANKED_MATCHES
        facts.ranked &= head.number <= RANKED_MATCHES
        head.leavers, head.since, head.until = [], {}, {}
        facts.match = match_id(self.id, head.number)
        facts.phase = "playing"
        facts.result = None

    def finish(self, result: Result) -> None:
        facts, series = self.facts, self.facts.series
        facts.phase = "finished"
        facts.result = result
        for taken in facts.seats:
            taken.ready = taken.bot
        if result.reason != "void":
            series.matches += 1
            series.draws += not result.winners
            for seat in result.winners:
                series.wins[seat] = series.wins.get(seat, 0) + 1

    def listing(self) -> Listing | None:
        """None unless the room is public, and can be joined or watched."""
        facts = self.facts
        joinable = self.why_closed() is None and not facts.ranked
        watchable = self.rules.game.spectators and facts.phase != "finished"
        if facts.private or not (joinable or watchable):
            return None
        host = self.head.screen or self.seat_of(facts.host or "")
        name = "" if host is None else host.name
        players = len(facts.seats)
        return Listing(
            facts.code, facts.game, facts.phase, name, players, facts.capacity, joinable, watchable
        )
