"""One moment of a stored match, as a test."""

from collections.abc import Mapping
from typing import Any

import msgspec

from playhall.engine.frame import read_frame
from playhall.game import Game, Player, Seat
from playhall.testing.script import import_line, source
from playhall.testing.table import Table


def as_test(
    game: type[Game], snapshot: bytes, players: Mapping[Seat, Player], options: bytes, title: str
) -> str:
    """The test sets that moment up, and asserts what each seat sees in it."""
    frame, unpack = read_frame(game, snapshot), msgspec.msgpack.decode
    given: dict[str, Any] = {
        "players": dict(players),
        "options": msgspec.json.decode(options),
        "version": game.version,
        "state": msgspec.to_builtins(frame.game, builtin_types=(bytes,)),
        "now": frame.now,
        "timers": {key: (t.due, t.method, unpack(t.args)) for key, t in frame.timers.items()},
        "jobs": [
            (job.method, unpack(job.args), job.then, job.failed) for job in frame.jobs.values()
        ],
        "dice": (frame.key, frame.rolls),
    }
    table = Table.restore(game, **given)
    lines = ["from math import inf, nan  # noqa: F401", ""] if _has_odd_floats(given) else []
    lines += ["from playhall import Player", "from playhall.testing import Table", ""]
    lines += [import_line(game), "", "", f"def test_{title}():", "    table = Table.restore("]
    lines += [f"        {game.__name__},", "        players={"]
    lines += [f"            {seat}: {source(player)}," for seat, player in players.items()]
    lines += ["        },"]
    for name, value in given.items():
        if name == "state" or (value and name != "players"):
            lines.append(f"        {name}={source(value, 9 + len(name))},")
    lines.append("    )")
    for seat in players:
        start = f"    assert table.view_json({seat}) == "
        lines.append(start + source(table.view_json(seat), len(start)))
    return "\n".join([*lines, "    # Go on from here with table.act(...) or table.advance(...).\n"])


def _has_odd_floats(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_has_odd_floats, value))
    return isinstance(value, float) and value - value != 0
