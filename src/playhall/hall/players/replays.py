"""Replays: the views of a finished match's snapshots, for those who were allowed to see them."""

import asyncio
from typing import TYPE_CHECKING

from msgspec import Raw, Struct

from playhall.engine import bugs
from playhall.engine.encoding import to_json
from playhall.engine.frame import SnapshotError, read_frame
from playhall.engine.rules import Rules
from playhall.game import Seat
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Result
from playhall.store import replays
from playhall.store.batch import Entrant, Finished

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

PAGE_STEPS = 1000
PAGE_BYTES = 2 << 20
MOST_WAITING = 32


class ReplaySeat(Struct):
    seat: Seat
    id: str
    name: str
    character: str | None
    bot: bool
    team: int | None


class ReplayFrame(Struct):
    view: Raw
    time: float


class ReplayPage(Struct):
    game: str
    seats: list[ReplaySeat]
    options: Raw
    result: Result
    seat: Seat | None
    """Whose views these are. None is a spectator."""
    frames: list[ReplayFrame]
    next: int | None
    """Where the next page starts."""


class Replays:
    """Renders one page at a time, so that replays take neither the loop nor the memory."""

    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self._turn = asyncio.Lock()
        self._waiting = 0

    async def page(
        self, match: str, player: str | None, spectate: bool = False, start: int = 0
    ) -> ReplayPage:
        """From the player's own seat if they had one, and else as a spectator."""
        if self._waiting >= MOST_WAITING:
            raise Refusal("busy", f"{MOST_WAITING} replays are being made. Try again shortly.")
        self._waiting += 1
        try:
            async with self._turn:
                return await self._page(match, player, spectate, start)
        finally:
            self._waiting -= 1

    async def _page(self, match: str, player: str | None, spectate: bool, start: int) -> ReplayPage:
        hall = self._hall
        replay = await hall.clerk.query(replays.load, match, hall.store.replay_days)
        # One answer for all of these, so that it does not tell which private matches exist.
        missing = Refusal("not_found", "There is no replay of that match, or it is private.")
        if replay is None or not _began(replay):
            raise missing
        finished = replay.finished
        entrant = next((each for each in finished.entrants if each.id == player), None)
        rules = hall.games.get(finished.game)
        if rules is None or (finished.private and entrant is None):
            raise missing
        viewer = None if spectate else entrant
        if viewer is None and not rules.game.spectators:
            raise Refusal("forbidden", f"Only those who played can replay {rules.title}.")
        try:
            frames, end = await hall.owner.offload(_render, rules, replay.snapshots, viewer, start)
        except SnapshotError as error:
            bugs.log.warning("The replay of %s cannot be read: %s", match, error)
            raise Refusal("not_found", "The game has changed too much since that match.") from None
        except Exception as error:
            bugs.report(rules.name, "a replay", error)
            raise Refusal("game_error", "The game has a bug. See the server's log.") from None
        return ReplayPage(
            finished.game,
            _seats(finished, entrant),
            Raw(finished.options),
            finished.result,
            None if viewer is None else viewer.seat,
            frames,
            end if end < len(replay.snapshots) else None,
        )


def _began(replay: replays.Replay) -> bool:
    """A match whose `on_start` failed has one snapshot, of a state that has no view."""
    return replay.finished.result.reason != "void" or len(set(replay.snapshots)) > 1


def held_seat(entrant: Entrant, now: float) -> bool:
    """The very moments of coming and going are left out: another player may share them."""
    came = entrant.since is None or entrant.since < now
    return came and (entrant.until is None or now < entrant.until)


def _render(
    rules: Rules, snapshots: list[bytes], viewer: Entrant | None, start: int
) -> tuple[list[ReplayFrame], int]:
    frames: list[ReplayFrame] = []
    shown, size, end = b"", 0, start
    for snapshot in snapshots[start : start + PAGE_STEPS]:
        end += 1
        frame = read_frame(rules.game, snapshot)
        if viewer is not None and not held_seat(viewer, frame.now):
            continue
        view = to_json(frame.game.view(None if viewer is None else viewer.seat))
        if view != shown:
            frames.append(ReplayFrame(Raw(view), round(frame.now, 3)))
            shown, size = view, size + len(view)
            if size >= PAGE_BYTES:
                break
    return frames, end


def _seats(finished: Finished, own: Entrant | None) -> list[ReplaySeat]:
    """One player a seat: the one who asks, or else the last to sit there."""
    teams = {seat: n for n, team in enumerate(finished.result.teams or ()) for seat in team}
    order = sorted(finished.entrants, key=lambda each: (each.seat, each is own, not each.left))
    last = {each.seat: each for each in order}
    return [
        ReplaySeat(seat, each.id, each.name, each.character, each.bot, teams.get(seat))
        for seat, each in last.items()
    ]
