"""A sound game, and copies of it that each have one bug."""

import random
from collections import Counter
from typing import Annotated, Literal

from playhall import Game, Hidden, Meta, Move, Seat, Secret, Struct, action, require


class View(Struct):
    hand: list[int]
    sizes: dict[Seat, int]
    pile: list[int]
    hint: float = 0


class Played(Struct):
    card: float


class Sound(Game):
    name = "cards"
    seats = (2, 4)
    spectators = True
    events = (Played,)

    hands: Secret[dict[Seat, list[int]]] = {}
    deck: Hidden[list[int]] = []
    pile: list[int] = []
    turn: Seat = 0

    def on_start(self, ctx):
        self.turn = ctx.opener
        self.deck = ctx.random.sample(range(20), 20)
        for seat in ctx.players:
            self.hands[seat] = [self.deck.pop() for _ in range(3)]

    @action
    def play(self, ctx, seat, card: int):
        require(seat == self.turn, "It is not your turn.")
        require(card in self.hands[seat], "You do not hold that card.")
        self.hands[seat].remove(card)
        self.pile.append(card)
        self.turn = self.after(seat)
        self.played(ctx, card)
        if not self.hands[seat]:
            self.end(ctx, seat)

    def after(self, seat):
        return min([other for other in self.hands if other > seat] or self.hands)

    def played(self, ctx, card):
        ctx.emit(Played(card))

    def end(self, ctx, seat):
        ctx.finish(winners=[seat])

    def hint(self, seat):
        return len(self.deck)

    def view(self, seat) -> View:
        sizes = {other: len(hand) for other, hand in self.hands.items()}
        return View(self.hands.get(seat, []), sizes, self.pile, self.hint(seat))


class CrashInAction(Sound):
    def played(self, ctx, card):
        1 / (len(self.pile) - 3)


class CrashOnOddArgument(Sound):
    @action
    def peek(self, ctx, seat, at: Annotated[int, Meta(ge=0, le=5)]):
        self.hands[seat][at]


class CrashInHook(Sound):
    def on_return(self, ctx, seat):
        self.hands[seat + 10]


class CrashInTimer(Sound):
    def played(self, ctx, card):
        ctx.after(30, self.time_out)

    def time_out(self, ctx):
        [].pop()


class CrashInTick(Sound):
    tick_rate = 10

    def tick(self, ctx, dt):
        if self.pile and ctx.now > 1:
            raise OverflowError("too fast")


class CrashInJobResult(Sound):
    def played(self, ctx, card):
        ctx.start(self.fetch, then=self.fetched, failed=self.failed)

    @staticmethod
    async def fetch(resources) -> list[str]:
        raise AssertionError("A check never runs a job.")

    def fetched(self, ctx, words: list[str]):
        words[0]

    def failed(self, ctx, message: str):
        pass


class CrashInJobFailure(CrashInJobResult):
    def fetched(self, ctx, words: list[str]):
        pass

    def failed(self, ctx, message: str):
        int(message)


class CrashOnOption(Sound):
    class Options(Struct):
        decks: Annotated[int, Meta(ge=0, le=3)] = 1

    def played(self, ctx, card):
        card // ctx.options.decks


class CrashInBot(Sound):
    @staticmethod
    def bot(view, seat, random):
        return Move("play", card=view.hand[2])


class WrongType(Sound):
    def played(self, ctx, card):
        self.turn /= 1


class Alias(Sound):
    last: list[int] = []

    def played(self, ctx, card):
        self.last = self.pile


class Piece(Struct):
    at: int


class King(Piece):
    pass


class Subclass(Sound):
    pieces: list[Piece] = []

    def played(self, ctx, card):
        self.pieces.append(King(card))


class DictSubclass(Sound):
    tally: dict[int, int] = {}

    def played(self, ctx, card):
        self.tally = Counter(self.pile)


class SortingView(Sound):
    def hint(self, seat):
        self.pile.sort()
        return 0


class NeverFinishes(Sound):
    def end(self, ctx, seat):
        pass


class WaitsForALeaver(Sound):
    def on_leave(self, ctx, seat):
        pass


class CountsOnSeatZero(Sound):
    def after(self, seat):
        return (seat + 1) % len(self.hands)


class TimerLoop(Sound):
    def played(self, ctx, card):
        ctx.after(0, self.again)

    def again(self, ctx):
        ctx.after(0, self.again)


class EndlessLoop(Sound):
    def played(self, ctx, card):
        while self.pile:
            card += 1


class UnsendableView(Sound):
    def hint(self, seat):
        return object() if self.pile else 0


class InfiniteView(Sound):
    def hint(self, seat):
        return float("inf") if self.pile else 0


class MistypedView(Sound):
    def hint(self, seat):
        return "soon" if self.pile else 0


class Wider(View):
    debug: int = 0


class WiderView(Sound):
    def view(self, seat) -> View:
        return Wider([], {}, [])


class UnsendableEvent(Sound):
    def played(self, ctx, card):
        ctx.emit(Played(float("nan")))


class MistypedEvent(Sound):
    def played(self, ctx, card):
        ctx.emit(Played("ace"))


class ShowsAHand(Sound):
    def hint(self, seat):
        return 0 if seat is None else sum(self.hands[self.after(seat)])


class ShowsOneBit(Sound):
    def hint(self, seat):
        return int(7 in self.hands[0])


class ShowsSpectators(Sound):
    def hint(self, seat):
        return max(self.hands[1], default=0) if seat is None else 0


class ShowsTheDeck(Sound):
    def hint(self, seat):
        return self.deck[-1]


class Member(Struct):
    role: Secret[Literal["wolf", "sheep"]]
    marks: Secret[set[int]]


class Nested(Sound):
    members: dict[Seat, Member] = {}

    def on_join(self, ctx, seat):
        self.members[seat] = Member(ctx.random.choice(["wolf", "sheep"]), {seat, seat + 1})

    def hint(self, seat):
        own = seat is not None and self.members[seat].role == "wolf"
        return own + sum(len(member.marks) for member in self.members.values())


class ShowsANestedSecret(Nested):
    def hint(self, seat):
        return int(self.members[1].role == "wolf")


class Drew(Struct):
    cards: list[int]


class Draws(Sound):
    events = (Played, Drew)

    def played(self, ctx, card):
        self.hands[self.turn].append(self.deck.pop())
        self.drew(ctx, self.turn, self.hands[self.turn][-1])
        if len(self.pile) > 4:
            ctx.finish(winners=[])

    def drew(self, ctx, seat, card):
        ctx.emit(Drew([card]), to=seat)


class TellsADraw(Draws):
    def drew(self, ctx, seat, card):
        ctx.emit(Drew([card]))


class TellsTheDeal(Draws):
    def on_join(self, ctx, seat):
        ctx.emit(Drew(self.hands[seat]))


class TellsABid(Sound):
    bids: Secret[dict[Seat, int]] = {}

    @action
    def bid(self, ctx, seat, amount: Annotated[int, Meta(ge=30, le=40)]):
        self.bids[seat] = amount
        ctx.emit(Played(amount))


class TellsInATick(Sound):
    tick_rate = 10

    def tick(self, ctx, dt):
        ctx.emit(Played(self.deck[0]))


class DrawsOpenly(TellsADraw):
    shown: set[int] = set()

    def drew(self, ctx, seat, card):
        self.shown.add(card)
        super().drew(ctx, seat, card)


class TakesAFaceUpCard(Draws):
    market: list[int] = []

    def on_start(self, ctx):
        super().on_start(ctx)
        self.market = ctx.random.sample(range(100, 200), 4)

    def played(self, ctx, card):
        taken = self.market.pop(ctx.random.randrange(len(self.market)))
        self.hands[self.turn].append(taken)
        ctx.emit(Drew([taken]))
        if not self.market:
            ctx.finish(winners=[])


class Hints(Draws):
    """Its events tell of secrets on purpose, or hold a secret's value by chance."""

    coins: Hidden[list[int]] = []

    def drew(self, ctx, seat, card):
        self.coins = [ctx.random.randrange(2) for _ in range(10)]
        ctx.emit(Drew([seat, card % 2, ctx.random.randrange(2), sum(self.coins), len(self.deck)]))
        ctx.emit(Drew(self.deck[-2:]), to=seat)


class Unrepeatable(Sound):
    luck: float = 0

    def on_join(self, ctx, seat):
        self.luck = random.SystemRandom().random()


class Password(Sound):
    """No search finds its move, and yet it is not stuck."""

    @action
    def play(self, ctx, seat, word: str):
        require(word == "open sesame", "That is not the word.")
        ctx.finish(winners=[seat])


class StuckOnWords(Sound):
    @action
    def play(self, ctx, seat, word: str):
        require(not self.pile, "It is not your turn.")
        self.pile.append(len(word))
