"""A game for one that sends whatever a test asks for."""

from playhall import Context, Game, Seat, Struct, action
from playhall.games import GAMES as BUILT_IN


class Numbered(Struct):
    number: int
    padding: str


class Toolbox(Game):
    name = "toolbox"
    seats = 1
    events = (Numbered,)

    count: int = 0
    share: float = 0

    @action
    def add(self, ctx: Context, seat: Seat) -> None:
        self.count += 1

    @action
    def burst(self, ctx: Context, seat: Seat, events: int, size: int = 0) -> None:
        for _ in range(events):
            self.count += 1
            ctx.emit(Numbered(self.count, "x" * size))

    @action
    def stream(self, ctx: Context, seat: Seat, last: int) -> None:
        self.drip(ctx, last)

    def drip(self, ctx: Context, last: int) -> None:
        for _ in range(4):
            self.count += 1
            ctx.emit(Numbered(self.count, ""))
        if self.count < last:
            ctx.after(0.02, self.drip, last)

    @action
    def spoil(self, ctx: Context, seat: Seat, value: str) -> None:
        self.share = float(value)

    def view(self, seat: Seat | None) -> dict[str, float]:
        return {"count": self.count, "share": self.share}


GAMES = [Toolbox, *BUILT_IN]
