"""Finds a secret that an event tells everyone, as when `to=` is forgotten.

An event may hint at a secret, or tell it to chosen seats, on purpose. So only this counts: an event
for everyone holds a value that is still secret afterwards, and is in no unmarked field before or
after. To rule out chance, the input is repeated with other secrets, rolls and arguments, and the
event's value must change along with the secret each time.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from playhall.engine import bugs
from playhall.engine.context import Effects
from playhall.engine.frame import encode_frame
from playhall.game import Game, Seat
from playhall.protocol.requests import Act
from playhall.testing.moves import Search
from playhall.testing.seating import Input, Seating
from playhall.testing.secrecy import Secrecy, Spot

REPEATS = 100
CHANGES = 5
"""How often the event and the secret must have changed alike."""


class _Outcome(NamedTuple):
    told: dict[str, Any]
    """The values in events for everyone, by the event's number and the path within it."""
    secrets: dict[Spot, Any]


def leak(
    seating: Seating, secrecy: Secrecy, seats: Sequence[Seat | None], last: Input
) -> str | None:
    """Says which secret the last input told everyone."""
    game = seating.playing().frame.game
    true = _outcome(secrecy, game, last.effects)
    if not true.secrets:
        return None
    before = seating.rules.decode_frame(last.before).game
    public = _public(secrecy, before, seats) | _public(secrecy, game, seats)
    suspects = [
        (path, spot)
        for path, value in true.told.items()
        if not isinstance(value, bool) and value not in public
        for spot, secret in true.secrets.items()
        if secret == value
    ]
    changes, repeats = Counter[str](), _repeats(seating, secrecy, last)
    while suspects and (other := next(repeats, None)):
        if other.told.keys() == true.told.keys():
            suspects = [
                (p, spot) for p, spot in suspects if other.told[p] == other.secrets.get(spot)
            ]
            changes.update(path for path in true.told if other.told[path] != true.told[path])
    for path, spot in suspects:
        if changes[path] >= CHANGES:
            return (
                f"The event `{path.partition(' ')[2]}` tells everyone a value of {spot.secret}. "
                "Send it with `to=seat`. If all may know it, copy it to an unmarked field too."
            )
    return None


def _public(secrecy: Secrecy, game: Game, seats: Sequence[Seat | None]) -> set[Any]:
    """The values that each of these viewers may see somewhere in the state."""
    state = Counter(value for _, value in _values(msgspec.msgpack.decode(encode_frame(game)), ""))
    secrets = secrecy.values(game).items()
    kept = [Counter(value for spot, value in secrets if spot.owner != seat) for seat in seats]
    return {value for value in state if all(each[value] != state[value] for each in kept)}


def _repeats(seating: Seating, secrecy: Secrecy, last: Input) -> Iterator[_Outcome]:
    rules, random = seating.rules, Random(last.before)
    search = Search(seating, random)
    for _ in range(REPEATS):
        seating.inputs += 1
        token = bugs.caught.set([])
        try:
            frame = rules.decode_frame(last.before)
            frame.game, frame.key = secrecy.vary(frame.game, random), random.randbytes(8)
            match = seating.double(frame)
            args = last.args
            if last.method == "act" and random.random() < 0.5:
                seat, act, now = args
                other = msgspec.json.encode(next(search.arguments(act.action)))
                args = seat, Act(act.action, Raw(other)), now
            getattr(match, last.method)(*args)
        except Exception:
            continue  # The changes make no sense to the game.
        finally:
            bugs.caught.reset(token)
        yield _outcome(secrecy, match.frame.game, match.effects)


def _outcome(secrecy: Secrecy, game: Game, effects: Effects | None) -> _Outcome:
    told: dict[str, Any] = {}
    for number, (message, seats) in enumerate(effects.events if effects else ()):
        if seats is None:
            event = msgspec.json.decode(message.data)
            told.update(_values(event["data"], f"{number} {event['name']}"))
    return _Outcome(told, secrecy.values(game) if told else {})


def _values(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield f"{path}.{key} (its key)", key
            yield from _values(part, f"{path}.{key}")
    elif isinstance(value, list):
        for at, part in enumerate(value):
            yield from _values(part, f"{path}[{at}]")
    else:
        yield path, value
