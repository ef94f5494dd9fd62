import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playhall.protocol.errors import Refusal
from playhall.wire.bounds import check


def complaint(text, depth=4):
    try:
        check(text.encode(), depth)
    except Refusal as refusal:
        return refusal.message
    return None


def depth_of(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth_of, value.values() if isinstance(value, dict) else value), default=0)


def bounded(value):
    if isinstance(value, list | dict):
        return all(map(bounded, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, int | float) or abs(value) <= 2**53


strings = st.text('"\\[]{}1e9NaIé', max_size=8) | st.sampled_from(["NaN", "1e999", "9" * 20])
edges = st.sampled_from([2**53, 2**53 + 1, -(2**53), -(2**53) - 1])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | edges | strings,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(values, st.integers(1, 4))
def test_bounds_on_the_bytes_agree_with_bounds_on_the_value(value, depth):
    within = depth_of(value) <= depth and bounded(value)
    assert (complaint(json.dumps(value), depth) is None) == within


@pytest.mark.parametrize(
    "number", ["NaN", "-Infinity", "1e999", "1E16", "9007199254740993", "-1e+300", "9" * 5000]
)
def test_a_number_out_of_bounds_is_named(number):
    assert "2^53" in complaint(f'{{"a":[true,{number}]}}')


@pytest.mark.parametrize("number", ["9007199254740992", "0.30000000000000004", "1e-7", "1e15"])
def test_a_long_number_within_bounds_passes(number):
    assert complaint(f'{{"a":[false,{number}]}}') is None


@pytest.mark.parametrize("text", ["[" * 30000 + "]" * 30000, "[" * 60000, '{"a":' * 9000])
def test_deep_input_is_named(text):
    assert "32 deep" in complaint(text, 32)
