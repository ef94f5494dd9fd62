"""A game that remembers every move, so that one which is lost or applied twice shows."""

from playhall import Context, Game, Seat, action

LENGTH = 12


class Ledger(Game):
    name = "ledger"
    seats = 2
    spectators = True

    marks: list[str] = []

    @action
    def mark(self, ctx: Context, seat: Seat, text: str) -> None:
        self.marks.append(text)
        if len(self.marks) == LENGTH:
            ctx.finish(winners=[seat])

    def view(self, seat: Seat | None) -> list[str]:
        return self.marks
