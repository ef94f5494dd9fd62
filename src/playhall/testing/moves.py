"""Searches for a move that the rules accept, since few random ones are."""

import dis
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any

import msgspec
import msgspec.inspect as types

from playhall.engine import bugs
from playhall.engine.audience import Audience
from playhall.engine.frame import encode_frame
from playhall.engine.match import Match
from playhall.game import Move, Seat
from playhall.protocol.errors import Refusal
from playhall.protocol.requests import Act
from playhall.testing.domains import RECORDS, assemble, bounds, members, parts
from playhall.testing.seating import Seating

MOST_TRIES = 1000
DEEPEST = 4

type_info = lru_cache(maxsize=1024)(types.type_info)


class Search:
    """Tries moves on a copy of the match."""

    def __init__(self, seating: Seating, random: Random) -> None:
        self._seating = seating
        self._random = random
        self._known: list[Any] | None = None
        self.thorough = True
        """False once it has tried only some of the arguments that might have been accepted."""
        self.refusals: dict[str, None] = {}

    def find(self) -> tuple[Seat, Move] | None:
        """A move that changes something, or else shows a bug."""
        seating, rules = self._seating, self._seating.rules
        frame = rules.decode_frame(encode_frame(seating.playing().frame))
        frame.now = seating.now
        match = Match(rules, seating.room, Audience(rules), frame)
        match.resume()
        seats = [seat for seat in seating.room.players() if seat not in seating.away]
        choices = list(itertools.product(seats, rules.actions))
        self._random.shuffle(choices)
        token = bugs.caught.set([])
        try:
            for seat, action in choices:
                if (args := self._try(match, seat, action)) is not None:
                    return seat, Move(action, **args)
        finally:
            bugs.caught.reset(token)
        return None

    def _try(self, match: Match, seat: Seat, name: str) -> dict[str, Any] | None:
        action = match.rules.actions[name]
        before, thorough = encode_frame(match.frame), self.thorough
        for args in self.arguments(name):
            self._seating.inputs += 1
            try:
                act = Act(name, msgspec.Raw(msgspec.json.encode(args)))
                match.act(seat, act, self._seating.now)
            except Refusal as why:
                if why.code == "game_error":
                    return args
                if why.code == "illegal":
                    self.refusals[f"{name}: {why}"] = None
                    if _before_arguments(action.method, why):
                        self.thorough = thorough
                        return None
                continue
            effects, match.effects = match.effects, None
            if match.over or (effects and effects.ejected) or encode_frame(match.frame) != before:
                return args
        return None

    def arguments(self, action: str) -> Iterator[dict[str, Any]]:
        return self._values(type_info(self._seating.rules.actions[action].arguments), 0)

    def _values(self, info: types.Type, depth: int) -> Iterator[Any]:
        """Values of a type as they are sent, in a random order."""
        if isinstance(info, (*RECORDS, types.TupleType)) and depth < DEEPEST:
            pools = [list(self._values(part, depth + 1)) for part in parts(info)]
            count = math.prod(map(len, pools))
            if count > MOST_TRIES:
                self.thorough = False
                yield from self._in_state(dict, list) if depth else ()
            for number in _shuffled(count, self._random):
                picked = []
                for pool in pools:
                    number, at = divmod(number, len(pool))
                    picked.append(pool[at])
                yield assemble(info, picked)
        else:
            values = list(self._plain_values(info, depth))
            yield from self._random.sample(values, len(values))

    def _plain_values(self, info: types.Type, depth: int) -> Sequence[Any]:
        if closed := members(info):
            return closed
        match info:
            case types.Metadata(type=inner):
                return list(self._values(inner, depth))
            case types.UnionType(types=kinds):
                return [value for kind in kinds for value in self._values(kind, depth)]
            case types.IntType():
                least, most = bounds(info, 2**53)
                if most - least <= 100:
                    return range(least, most + 1)
                near = {n + step for n in self._in_state(int) for step in (-1, 0, 1)}
                ends = {end for end in (least, most) if abs(end) < 2**53}
                return [n for n in sorted({*near, *ends, *range(-1, 26)}) if least <= n <= most]
        self.thorough = False
        match info:
            case types.FloatType():
                return [0, 0.5, 1, -1, *bounds(info, 100), *self._in_state(int, float)]
            case types.StrType():
                return ["a", "Hello", "a" * (info.min_length or 5), *self._in_state(str)]
            case types.CollectionType(item_type=inner) if depth < DEEPEST:
                items = list(self._values(inner, depth + 1))
                held = [each for each in self._in_state(list) if each and each[0] in items]
                sizes = range(info.min_length or 0, (info.min_length or 0) + 4)
                sources = [items, *held] * 3
                some = [self._random.sample(s, min(n, len(s))) for s in sources for n in sizes]
                return held + some
            case types.DictType():
                return [{}, *self._in_state(dict)]
        return [[], *self._in_state(str)]

    def _in_state(self, *kinds: type) -> list[Any]:
        """A legal argument is often something that the state holds: a card, a name, an id."""
        if self._known is None:
            self._known = known = [msgspec.to_builtins(self._seating.playing().frame.game)]
            for value in known:
                if isinstance(value, dict):
                    known += [*(key for key in value if value is not known[0]), *value.values()]
                elif isinstance(value, list | tuple):
                    known += value
        return list({repr(each): each for each in self._known if type(each) in kinds}.values())


def _shuffled(count: int, random: Random) -> Iterator[int]:
    """Distinct numbers under `count`. Lazy, since the first often settles the matter."""
    start, stride = random.randrange(count or 1), random.randrange(count or 1)
    while count and math.gcd(stride, count) != 1:
        stride += 1
    return ((start + n * stride) % count for n in range(min(count, MOST_TRIES)))


def _before_arguments(method: Callable[..., None], why: Refusal) -> bool:
    """Whether the action refused without a look at its arguments, so that no others will do."""
    step = None if why.__cause__ is None else why.__cause__.__traceback__
    while step is not None and step.tb_frame.f_code is not method.__code__:
        step = step.tb_next
    return step is not None and step.tb_lasti < _first_look(method)


@lru_cache(maxsize=1024)
def _first_look(method: Callable[..., None]) -> int:
    code = method.__code__
    names = set(code.co_varnames[3 : code.co_argcount])
    for step in dis.get_instructions(code):
        used = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        local = step.opcode in dis.haslocal or step.opcode in dis.hasfree
        if local and "LOAD" in step.opname and not names.isdisjoint(used):
            return step.offset
    return 0
