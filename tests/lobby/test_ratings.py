from playhall.lobby.ratings import Skill, rate
from playhall.protocol.events import Result


def ratings(seats, left=(), winners=(), **result):
    after = rate(Result(list(winners), "finished", **result), dict.fromkeys(seats, Skill()), left)
    return [after[seat].rating for seat in seats]


def test_a_draw_between_equals_moves_nobody():
    assert ratings([0, 1]) == [1500, 1500]


def test_an_upset_is_worth_more_than_an_expected_win():
    skills = {0: Skill(20), 1: Skill(30)}
    upset, expected = (rate(Result([seat], "finished"), skills)[seat] for seat in (0, 1))
    assert upset.mu - 20 > expected.mu - 30 > 0


def test_a_free_for_all_follows_the_places():
    third, first, second = ratings([0, 1, 2], winners=[1], places={0: 3, 1: 1, 2: 2})
    assert first > second > third


def test_team_mates_move_together():
    a, b, c, d = ratings([0, 1, 2, 3], winners=[0, 2], teams=[[0, 2], [1, 3]])
    assert a == c > 1500 > b == d


def test_a_leaver_loses_even_if_their_team_wins():
    a, b, c, d = ratings([0, 1, 2, 3], left=[2], winners=[0, 2], teams=[[0, 2], [1, 3]])
    assert a > 1500 > b == c == d


def test_a_leaver_comes_last_whatever_their_place():
    leaver, second, third = ratings([0, 1, 2], left=[0], winners=[0], places={0: 1, 1: 2, 2: 3})
    assert second > third > leaver


def test_a_result_against_a_newcomer_moves_an_established_rating_little():
    def moved(opponent, winner):
        after = rate(Result([winner], "finished"), {0: Skill(25, 3), 1: opponent})
        return abs(after[0].rating - 1500)

    for winner in (0, 1):
        assert 0 < moved(Skill(), winner) < moved(Skill(25, 3), winner) / 4


def test_a_newcomer_moves_at_least_as_far_against_an_established_player():
    after = rate(Result([0], "finished"), {0: Skill(), 1: Skill(25, 3)})
    assert after[0].rating >= ratings([0, 1], winners=[0])[0] > 1600
