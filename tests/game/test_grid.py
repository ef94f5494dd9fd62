import math
from random import Random
from types import SimpleNamespace

import pytest

from playhall import near, within

random = Random(1)
THINGS = {
    n: SimpleNamespace(x=random.uniform(-500, 500), y=random.randint(-500, 500), odd=n % 2)
    for n in range(400)
}


@pytest.mark.parametrize("distance", [0.5, 37.5, 128, 2000])
def test_near_has_all_that_is_close_and_nothing_twice_as_far(distance):
    for me in list(THINGS.values())[:30]:
        seen = near(THINGS, me.x, me.y, distance)
        for key, thing in THINGS.items():
            far = max(abs(thing.x - me.x), abs(thing.y - me.y))
            assert far <= 2 * distance if key in seen else far > distance


@pytest.mark.parametrize("radius", [-1, 0, 0.5, 127.9, 128, 2000])
def test_within_is_exact(radius):
    for me in list(THINGS.values())[:30]:
        close = {k for k, t in THINGS.items() if math.dist((t.x, t.y), (me.x, me.y)) <= radius}
        assert within(THINGS, me.x, me.y, radius).keys() == close
        odd = within(THINGS, me.x, me.y, radius, lambda thing: thing.odd)
        assert odd.keys() == {key for key in close if key % 2}


def test_misuse_says_what_is_wrong():
    with pytest.raises(ValueError, match="above 0"):
        near(THINGS, 0, 0, 0)
    with pytest.raises(TypeError, match="Change a copy"):
        near(THINGS, 0, 0, 100)[999] = THINGS[0]
