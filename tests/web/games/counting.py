"""Games as an author would write them: one with no page, and one whose page is broken."""

from typing import Annotated, Literal

from playhall import Context, Game, Meta, Seat, Struct, action, require


class Note(Struct):
    text: str
    loud: bool = False


class Counting(Game):
    name = "counting"
    seats = 1

    class Options(Struct):
        goal: Annotated[int, Meta(ge=1, title="Count to")] = 100

    total: int = 0
    said: str = ""

    @action
    def add(self, ctx: Context[Options], seat: Seat, amount: Annotated[int, Meta(ge=0)]) -> None:
        require(amount != 13, "Not thirteen.")
        self.total += amount
        if self.total >= ctx.options.goal:
            ctx.finish(winners=[seat])

    @action
    def describe(
        self,
        ctx: Context,
        seat: Seat,
        mood: Literal["calm", "wild"],
        note: Note,
        cards: list[int],
        weight: float | None = None,
    ) -> None:
        self.said = f"{mood} {note.text} {note.loud} {cards} {weight}"

    def view(self, seat: Seat | None) -> dict[str, int | str]:
        return {"total": self.total, "said": self.said}


class Broken(Counting):
    name = "broken"
    page = "broken.js"
