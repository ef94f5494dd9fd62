"""A generated match, as the lines of a test."""

import keyword
import pprint
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from playhall.engine.frame import encode_frame
from playhall.game import Game, Player, Refused
from playhall.testing.seating import TableError
from playhall.testing.strict import StrictTable
from playhall.testing.table import Table


class Step(Struct, frozen=True):
    """A call of one of a table's methods."""

    method: str
    args: tuple[Any, ...] = ()
    named: dict[str, Any] = {}

    def run(self, table: Table[Any]) -> Any:
        """Returns False if the step was not allowed, which changes nothing."""
        try:
            return getattr(table, self.method)(*self.args, **self.named)
        except TableError:
            return False
        except Refused:
            # Nobody asked for a tick, so nobody can be refused it.
            if self.method == "advance":
                raise
            return False

    def plainer(self) -> "Step":
        if self.method == "drop":
            return Step("leave", self.args)
        return self if self.method == "act" else Step(self.method, self.args)

    def __str__(self) -> str:
        return f"table.{self.method}({_arguments(self.args, self.named)})"


class Script(Struct):
    game: type[Game]
    players: list[Player]
    options: dict[str, Any]
    seed: int
    steps: list[Step] = []

    def open(self) -> StrictTable[Any]:
        return StrictTable(self.game, self.players, options=self.options, seed=self.seed)

    def outcome(self) -> bytes | None:
        """The last state, when it is played once more with no checks."""
        try:
            table = Table(self.game, self.players, options=self.options, seed=self.seed)
            for step in self.steps:
                step.run(table)
        except Exception:
            return None
        return encode_frame(table.state)

    def size(self) -> tuple[int, ...]:
        drops = sum(step.method == "drop" for step in self.steps)
        return len(self.steps), len(self.players), drops, len(self.as_test())

    def simpler(self) -> Iterator["Script"]:
        """Scripts with something left out, the boldest cuts first."""
        steps, count = self.steps, len(self.steps)
        if waited := round(sum(step.args[0] for step in steps if step.method == "advance"), 3):
            for kept in ([], *([step] for step in steps[:20] if step.method != "advance")):
                yield replace(self, steps=[*kept, Step("advance", (waited,))])
        for method in dict.fromkeys(step.method for step in steps):
            yield replace(self, steps=[step for step in steps if step.method != method])
        for width in sorted({count, count // 2, count // 4, *range(1, 9)} - {0}, reverse=True):
            for at in range(0, count - width + 1, 1 if width <= 8 else width // 2):
                yield replace(self, steps=steps[:at] + steps[at + width :])
        for at, (first, second) in enumerate(pairwise(steps)):
            if first.method == second.method == "advance":
                both = Step("advance", (round(first.args[0] + second.args[0], 3),))
                yield replace(self, steps=[*steps[:at], both, *steps[at + 2 :]])
        yield replace(self, steps=[step.plainer() for step in steps])
        yield replace(self, players=self.players[:-1])
        yield replace(self, players=[Player(each.id, each.name) for each in self.players])
        yield replace(self, seed=0)
        for name in self.options:
            yield replace(self, options={k: v for k, v in self.options.items() if k != name})
        for gap in range(2, min(count, 12)):
            for at in range(count - gap):
                yield replace(
                    self, steps=[s for n, s in enumerate(steps) if n not in (at, at + gap)]
                )

    def as_test(self) -> str:
        plain = all(each == Player(each.id, each.name) for each in self.players)
        players = len(self.players) if plain else self.players
        named = {"players": players, "options": self.options, "seed": self.seed}
        setup = _arguments((), {name: value for name, value in named.items() if value})
        body = [f"table = StrictTable({self.game.__name__}, {setup})", *map(str, self.steps)]
        imports = ["from playhall import Player"] if "Player(" in "".join(body) else []
        imports += ["from playhall.testing import StrictTable", "", import_line(self.game)]
        lines = [*imports, "", "", "def test_found_by_check():", *(f"    {line}" for line in body)]
        return "\n".join(lines) + "\n"


def import_line(game: type[Game]) -> str:
    """Imports the game in a test that lies beside its file, or beside its package."""
    module = sys.modules[game.__module__]
    stem = Path(module.__file__ or "").stem
    name = module.__name__ if module.__package__ else stem
    if all(part.isidentifier() for part in name.split(".")):
        return f"from {name} import {game.__name__}"
    return f'{game.__name__} = __import__("{name}").{game.__name__}'


def source(value: object, indent: int = 0) -> str:
    """A value as Python, over several lines if it is long and has an `indent`."""
    if isinstance(value, Player):
        given = {name: getattr(value, name) for name in ("character", "team", "data")}
        named = {name: each for name, each in given.items() if each is not None}
        return f"Player({_arguments((value.id, value.name), named)})"
    if isinstance(value, list) and value and isinstance(value[0], Player):
        return f"[{', '.join(map(source, value))}]"
    width = 90 - indent if indent else sys.maxsize
    text = pprint.pformat(value, width=width, compact=True, sort_dicts=False)
    return text.replace("\n", "\n" + " " * indent)


def _arguments(args: tuple[Any, ...], named: dict[str, Any]) -> str:
    if all(name.isidentifier() and not keyword.iskeyword(name) for name in named):
        words = [f"{name}={source(value)}" for name, value in named.items()]
    else:
        words = [f"**{source(named)}"]
    return ", ".join([*map(source, args), *words])
