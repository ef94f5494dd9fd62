"""What stands in a mirror for things that move. It equals nothing, so no `==` passes over it.

The function that follows a Struct is written out for its type, as `dataclasses` writes `__init__`:
naming each field takes a fraction of the time that a loop over the fields does.
"""

import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from playhall.engine.shapes import Shape
from playhall.protocol.delta import LONGEST_STEP


class Number(Struct, eq=False, gc=False):
    """A number whose step is not zero."""

    value: float
    step: float


class Mover(Struct, eq=False, gc=False):
    """A Struct that has just changed, or has a step somewhere in it."""

    kind: type
    shape: Shape
    follow: Callable[..., Any]
    """As `Mirror.edit`, and takes the mirror first."""
    members: list[Any]

    def rest(self, live: Any) -> Any:
        """The Struct to hold again, once nothing in it moves."""
        twin = live.__copy__()
        for field, member in zip(self.shape.fields, self.members, strict=True):
            force_setattr(twin, field.name, member)
        return twin


# `held_0`, `held_1`, ... are the members. One that is the very object in `live` is unchanged,
# as a mirror holds copies of all that is mutable.
_FUNCTION = """
def follow(mirror, mover, live, outer, address):
    if type(live) is not mover.kind:
        return mirror.put(live, outer, address)
    [{names}] = members = mover.members
    counted = mirror.moving
    moving = False
    run_end = -1  # The address of a float that would extend the last string.
    patch = []
    {fields}
    if moving:
        mirror.moving += 1
    if patch:
        outer += address, patch
    elif mirror.moving == counted:
        return mover.rest(live)
    return mover
"""

# A float with over four decimals is shorter as bytes, even in base64. To add 1.5 * 2**52 and take
# it away again is to round, in a fraction of `round`'s time.
_FLOAT = """
    if {held} is not live.{name}:
        now = live.{name}
        if type({held}) is float and {held} != now:
            {held} = members[{index}] = Number({held}, 0)
        if type({held}) is not Number:
            if {held} != now:
                members[{index}] = mirror.edit({held}, now, patch, {at})
        elif (expected := {held}.value + {held}.step) == now:
            {held}.value = expected
            moving = True
        elif (
            type(now) is float
            and (step := now - {held}.value)
            and step < {longest} and step > -{longest}
            and (now * 1e4 + 1.5 * 2**52 - 1.5 * 2**52) / 1e4 != now
        ):
            {held}.value = now
            {held}.step = step
            moving = True
            if run_end == {at}:
                patch[-1] += pack(now)
            else:
                patch += {at}, pack(now)
            run_end = {at} + 1
        else:
            members[{index}] = mirror.edit({held}, now, patch, {at})
"""

_OTHER = """
    if {held} is not live.{name}:
        if type({held}) is Number and (expected := {held}.value + {held}.step) == live.{name}:
            {held}.value = expected
            moving = True
        elif type({held}) is Mover:
            follow = {held}.follow
            members[{index}] = follow(mirror, {held}, live.{name}, patch, {at!r})
        elif {held} != live.{name}:
            members[{index}] = mirror.edit({held}, live.{name}, patch, {at!r})
"""


@cache
def follower(shape: Shape) -> Callable[..., Any]:
    names = [f"held_{index}" for index in range(len(shape.fields))]
    # In the order of their addresses, so that neighbouring floats make one run.
    fields = [
        (_FLOAT if field.packs else _OTHER).format(
            held=names[index], index=index, name=field.name, at=field.address, longest=LONGEST_STEP
        )
        for index, field in sorted(enumerate(shape.fields), key=lambda pair: pair[1].address)
    ]
    source = _FUNCTION.format(names=", ".join(names), fields="".join(fields))
    scope: dict[str, Any] = {"Mover": Mover, "Number": Number, "pack": struct.Struct("<d").pack}
    exec(compile(source, "<follower>", "exec"), scope)
    follow: Callable[..., Any] = scope["follow"]
    return follow
