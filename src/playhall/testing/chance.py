"""One generated match: who plays, and what happens next."""

from collections.abc import Callable
from inspect import signature
from random import Random
from typing import Any

import msgspec
from hypothesis import strategies as st

from playhall.engine.frame import Job
from playhall.engine.rules import Rules, hints_of
from playhall.game import Move, Player, Seat
from playhall.testing.moves import Search, type_info
from playhall.testing.script import Script, Step
from playhall.testing.strategies import values
from playhall.testing.strict import StrictTable

Draw = Callable[[st.SearchStrategy[Any]], Any]

MOST_PLAYERS = 8
MOST_STEPS = 200

# Hypothesis shrinks towards the first of each, and favours it.
_CALM = ("move",) * 8 + ("bot",) * 8 + ("wild", "wait")
_MOODS = (
    ("bot",) * 19 + ("wait",),
    _CALM,
    ("move", "wait", "move", "bot", "wild"),
    (*_CALM, "wait", "wait", "drop", "drop", "leave", "join", "join"),
    ("move", "move", "wait", "wild", "drop", "leave", "join"),
)
_PICKS = st.integers(0, 255)


class Chance:
    """The strategies for one game."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._options = values(type_info(rules.options_type))
        self._data = st.none()
        if rules.data_type is not Any:
            self._data |= values(type_info(rules.data_type))
        self._actions = {name: values(type_info(a.arguments)) for name, a in rules.actions.items()}
        self._kinds = st.sampled_from([st.sampled_from(mood) for mood in _MOODS])

    def setup(self, draw: Draw) -> Script:
        rules = self.rules
        most = min(rules.max_seats, max(rules.min_seats, MOST_PLAYERS))
        count = draw(st.integers(rules.min_seats, most))
        cast = [each.id for each in rules.game.characters for _ in range(min(each.capacity, count))]
        picks = draw(st.permutations(cast)) if cast else [None] * count
        players = [self._player(draw, number + 1, picks[number]) for number in range(count)]
        options = draw(self._options) if draw(st.booleans()) else {}
        return Script(rules.game, players, options, draw(_PICKS))

    def _player(self, draw: Draw, number: int, character: str | None = None) -> Player:
        return Player(f"player-{number}", f"Player {number}", character, data=draw(self._data))

    def play(
        self, draw: Draw, script: Script, table: StrictTable[Any], enough: Callable[[], bool]
    ) -> None:
        """Adds each step to the script as it takes it, so the script ends with one that raises."""
        kinds = draw(self._kinds)
        rematches = draw(st.integers(0, 1))
        for number in range(MOST_STEPS):
            if enough() or not table.seating.room.people():
                return
            if table.result is None:
                kind, random = draw(kinds), Random(draw(_PICKS) * MOST_STEPS + number)
                if not (kind == "bot" and self._let_a_bot_move(random, script, table)):
                    _take(self._choose(kind, draw, random, script, table), script, table)
            elif rematches:
                rematches = 0
                _take(Step("rematch"), script, table)
            else:
                return

    def _let_a_bot_move(self, random: Random, script: Script, table: StrictTable[Any]) -> bool:
        # A realtime bot always has a move, and the clock would never get its turn.
        if self.rules.has_bot and not (self.rules.realtime and random.random() < 0.4):
            for seat in random.sample(list(table.players), len(table.players)):
                move = _take(Step("bot", (seat,)), script, table)
                if move is None:
                    script.steps.pop()
                elif move:
                    script.steps[-1] = _act(seat, move)
                    return True
        return False

    def _choose(
        self, kind: str, draw: Draw, random: Random, script: Script, table: StrictTable[Any]
    ) -> Step:
        rules, away = self.rules, table.seating.away
        seat = random.choice(list(table.players))
        if table.jobs and random.random() < 0.5:
            return self._end_job(draw, random, table)
        if kind == "leave":
            return Step("leave", (seat,))
        if away and random.random() < 0.3:
            return Step("reconnect", (random.choice(list(away)),))
        if kind == "drop":
            return Step("reconnect" if seat in away else "drop", (seat,))
        if kind == "join" and rules.late_join:
            joined = len(script.players) + sum(step.method == "join" for step in script.steps)
            player = self._player(draw, joined + 1)
            return Step("join", () if player.data is None else (player,))
        if kind == "wild" and rules.actions:
            action = random.choice(list(rules.actions))
            return Step("act", (seat, action), draw(self._actions[action]))
        ticks = rules.realtime and random.random() < 0.4
        if kind != "wait" and not ticks and (found := Search(table.seating, random).find()):
            return _act(*found)
        return Step("advance", (self._pause(random, table),))

    def _pause(self, random: Random, table: StrictTable[Any]) -> float:
        if self.rules.realtime:
            return random.choice((0.1, 0.1, 0.1, 0.1, 0.5, 0.5, 1, 10))
        due = min((table.seating.playing().due, *table.seating.away.values())) - table.now
        if due == float("inf") or random.random() < 0.2:
            return random.choice((0.5, 1, 10))
        return int(due) if due == int(due) else round(due + 0.001, 3)

    def _end_job(self, draw: Draw, random: Random, table: StrictTable[Any]) -> Step:
        jobs = list(table.seating.playing().frame.jobs.values())
        index = random.randrange(len(jobs))
        named = {"job": index} if index else {}
        if random.random() < 0.2:
            return Step("fail", (), named)
        return Step("answer", (draw(self._results(jobs[index])),), named)

    def _results(self, job: Job) -> st.SearchStrategy[Any]:
        """What the job says that it returns, or else what its `then` takes."""
        work, then = (getattr(self.rules.game, name) for name in (job.method, job.then))
        taken = list(signature(then).parameters)[2:3]
        hints = [hints_of(self.rules.game, method) for method in (work, then)]
        result = hints[0].get("return", hints[1][taken[0]] if taken else None)
        return values(type_info(result))


def _act(seat: Seat, move: Move) -> Step:
    return Step("act", (seat, move.action), msgspec.to_builtins(move.args))


def _take(step: Step, script: Script, table: StrictTable[Any]) -> Any:
    script.steps.append(step)
    outcome = step.run(table)
    if outcome is False:
        script.steps.pop()
    return outcome
