"""Crazy Eights: hidden hands, a turn clock, places, and a game that outlasts its leavers."""

from random import Random
from typing import Annotated, Literal

from playhall import Context, Game, Hidden, Meta, Move, Seat, Secret, Struct, action, require

Suit = Literal["clubs", "diamonds", "hearts", "spades"]
SUITS: list[Suit] = ["clubs", "diamonds", "hearts", "spades"]
WILD = 8


class Card(Struct, frozen=True, order=True, gc=False):
    suit: Suit
    rank: Annotated[int, Meta(ge=1, le=13)]


def fits(card: Card, top: Card, suit: Suit) -> bool:
    return card.rank in (WILD, top.rank) or card.suit == suit


class Drew(Struct):
    """Sent only to the player who drew."""

    card: Card


class View(Struct):
    hand: list[Card]
    counts: dict[Seat, int]
    top: Card
    suit: Suit
    deck: int
    turn: Seat
    deadline: float
    places: dict[Seat, int]


class Eights(Game):
    """Match the suit or the rank, or play an eight. Be the first to empty your hand."""

    name = "eights"
    title = "Crazy Eights"
    seats = (3, 6)
    spectators = True
    events = (Drew,)
    page = "page.js"

    class Options(Struct):
        turn_seconds: Annotated[int, Meta(ge=1, le=600, title="Seconds a turn")] = 30

    hands: Secret[dict[Seat, list[Card]]] = {}
    deck: Hidden[list[Card]] = []
    pile: list[Card] = []
    suit: Suit = "clubs"
    turn: Seat = 0
    deadline: float = 0
    passes: int = 0
    places: dict[Seat, int] = {}

    def on_start(self, ctx: Context[Options]) -> None:
        self.deck = [Card(suit, rank) for suit in SUITS for rank in range(1, 14)]
        ctx.random.shuffle(self.deck)
        for seat in ctx.players:
            self.hands[seat] = [self.deck.pop() for _ in range(5)]
        self.pile = [self.deck.pop()]
        self.suit = self.pile[0].suit
        self.give_turn(ctx, ctx.opener)

    @action
    def play(self, ctx: Context[Options], seat: Seat, card: Card, suit: Suit | None = None) -> None:
        """Plays a card. An eight may name the suit that must follow."""
        require(seat == self.turn, "It is not your turn.")
        require(card in self.hands[seat], "You do not hold that card.")
        require(fits(card, self.pile[-1], self.suit), "Match the suit or the rank.")
        self.hands[seat].remove(card)
        self.pile.append(card)
        self.suit = suit if suit and card.rank == WILD else card.suit
        self.passes = 0
        if not self.hands[seat]:
            self.retire(seat, min(self.free_places()))
        self.end_turn(ctx)

    @action
    def draw(self, ctx: Context[Options], seat: Seat) -> None:
        """Takes a card, if there is one, and ends the turn."""
        require(seat == self.turn, "It is not your turn.")
        if not self.deck:
            self.deck, self.pile = self.pile[:-1], self.pile[-1:]
            ctx.random.shuffle(self.deck)
        if self.deck:
            self.hands[seat].append(self.deck.pop())
            ctx.emit(Drew(self.hands[seat][-1]), to=seat)
        else:
            self.passes += 1
        self.end_turn(ctx)

    def on_leave(self, ctx: Context[Options], seat: Seat) -> None:
        if seat in self.hands:
            self.deck[:0] = self.hands[seat]
            self.retire(seat, max(self.free_places()))
            if seat == self.turn or len(self.hands) == 1:
                self.end_turn(ctx)

    def free_places(self) -> set[int]:
        return set(range(1, len(self.hands) + len(self.places) + 1)) - set(self.places.values())

    def retire(self, seat: Seat, place: int) -> None:
        del self.hands[seat]
        self.places[seat] = place

    def end_turn(self, ctx: Context[Options]) -> None:
        if len(self.hands) > 1 and self.passes < len(self.hands):
            later = [seat for seat in self.hands if seat > self.turn]
            self.give_turn(ctx, min(later or self.hands))
        else:
            best, sizes = min(self.free_places()), sorted(map(len, self.hands.values()))
            for seat, hand in self.hands.items():
                self.places[seat] = best + sizes.index(len(hand))
            ctx.finish(places=self.places)

    def give_turn(self, ctx: Context[Options], seat: Seat) -> None:
        self.turn = seat
        self.deadline = ctx.now + ctx.options.turn_seconds
        ctx.after(ctx.options.turn_seconds, self.draw, seat, key="turn")

    def view(self, seat: Seat | None) -> View:
        return View(
            hand=[] if seat is None else self.hands.get(seat, []),
            counts={other: len(hand) for other, hand in self.hands.items()},
            top=self.pile[-1],
            suit=self.suit,
            deck=len(self.deck),
            turn=self.turn,
            deadline=self.deadline,
            places=self.places,
        )

    @staticmethod
    def bot(view: View, seat: Seat, random: Random) -> Move | None:
        """Keeps its eights for when nothing else fits."""
        if view.turn != seat:
            return None
        playable = [card for card in view.hand if fits(card, view.top, view.suit)]
        if not playable:
            return Move("draw")
        card = min(playable, key=lambda card: card.rank == WILD)
        return Move("play", card=card, suit=random.choice(view.hand).suit)
