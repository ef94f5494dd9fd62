"""What `finish` makes of winners, places and scores; and the match's generator."""

import math
from collections import Counter

import pytest

from playhall.engine.dice import Dice
from playhall.engine.frame import Frame
from playhall.engine.outcome import conclude


def finish(winners=None, places=None, scores=None, teams=None):
    return conclude("finished", winners, places, scores, teams, 4)


def test_scores_give_places_and_winners():
    result = finish(scores={0: 5, 1: 9, 2: 5, 3: 1})
    assert (result.winners, result.places) == ([1], {0: 2, 1: 1, 2: 2, 3: 4})


def test_a_team_is_placed_by_its_sum():
    assert finish(scores={0: 9, 1: 0, 2: 5, 3: 5}, teams=[[0, 1], [2, 3]]).winners == [2, 3]


def test_all_in_first_place_is_a_draw():
    assert finish(places={0: 1, 1: 1}).winners == []


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"winners": [4]},
        {"winners": [True]},
        {"places": {0: 0}},
        {"places": {0: 2**70}},
        {"scores": {0: math.nan}},
        {"scores": {0: 2**70}},
    ],
)
def test_an_impossible_result_is_an_error(given):
    with pytest.raises((TypeError, ValueError)):
        finish(**given)


def test_the_generators_whole_position_is_in_the_frame():
    frame = Frame(1, None, b"k" * 16)
    dice = Dice(frame)
    dice.gauss()
    position = frame.rolls
    rolls = [dice.gauss(), dice.getrandbits(300), dice.sample(range(52), 5)]
    frame.rolls = position
    assert [dice.gauss(), dice.getrandbits(300), dice.sample(range(52), 5)] == rolls
    frame.rolls, frame.key = position, b"j" * 16
    assert dice.gauss() != rolls[0]


def test_the_generator_is_even():
    frame = Frame(1, None, b"k" * 16)
    dice = Dice(frame)
    faces = Counter(dice.randint(1, 6) for _ in range(6000))
    assert sorted(faces) == [1, 2, 3, 4, 5, 6]
    assert all(900 < count < 1100 for count in faces.values())


def test_places_in_a_list_are_refused_with_their_form():
    with pytest.raises(TypeError, match="dicts by seat"):
        finish(places=[0, 1, 2])
