"""A game that notes down all that happens to it."""

from playhall import Game, Seat, Struct, action, require


class Noted(Struct):
    text: str


class Diary(Game):
    name = "diary"
    seats = (1, 3)
    late_join = True
    spectators = True
    events = (Noted,)
    grace = 5

    log: list[str] = []

    def on_join(self, ctx, seat):
        require(ctx.players[seat].name != "Mallory", "Not you.")
        self.log.append(f"join {seat} {ctx.players[seat].data}")

    def on_drop(self, ctx, seat):
        self.log.append(f"drop {seat}")

    def on_return(self, ctx, seat):
        self.log.append(f"return {seat}")

    def on_leave(self, ctx, seat):
        self.log.append(f"leave {seat} at {ctx.now:.0f}")

    @action
    def whisper(self, ctx, seat, to: Seat | None):
        ctx.emit(Noted(f"from {seat}"), to=to)

    @action
    def cheat(self, ctx, seat):
        ctx.eject(seat, "Too lucky.")

    @action
    def remind(self, ctx, seat, seconds: float):
        ctx.after(seconds, self.note, f"after {seconds}")

    @action
    def look_up(self, ctx, seat, word: str):
        ctx.start(self.fetch, word, then=self.note, failed=self.note)

    @staticmethod
    async def fetch(resources, word: str):
        raise AssertionError

    def note(self, ctx, text: str):
        self.log.append(text)

    def view(self, seat) -> list[str]:
        return self.log
