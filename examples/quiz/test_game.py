import pytest

from examples.quiz.game import DOUBLE, REVEAL_SECONDS, Question, Quiz
from playhall import Player, Refused
from playhall.testing import StrictTable
from playhall.testing.check import check

QUESTIONS = [
    Question("One and one?", ("1", "2", "3", "4"), 1),
    Question("Two and two?", ("1", "2", "3", "4"), 3),
]


def quiz(players=2):
    table = StrictTable(Quiz, players)
    table.answer(QUESTIONS)
    return table


def veteran(*unlocks):
    return Player("veteran", "Vera", data=Quiz.PlayerData(list(unlocks)))


def test_the_questions_come_from_a_job_with_everyones_unlocks():
    table = StrictTable(Quiz, ["Ann", veteran("space")], options={"rounds": 2})
    assert table.jobs == [("fetch", (2, ["space"]))]
    assert table.view(None).round is None
    table.answer(QUESTIONS)
    assert table.view(None).round.text == "One and one?"


def test_a_job_that_keeps_failing_ends_the_match_in_a_draw():
    table = StrictTable(Quiz)
    for _ in range(3):
        assert table.result is None
        table.fail()
        table.advance(1)
    assert table.result.winners == []


def test_an_empty_answer_from_the_library_is_asked_for_again():
    table = StrictTable(Quiz)
    table.answer([])
    table.advance(1)
    assert len(table.jobs) == 1


def test_the_host_screen_sees_who_answered_but_not_what():
    table = quiz()
    table.act(0, "answer", choice=2)
    screen = table.view(None)
    assert (screen.answered, screen.choice, screen.round.reveal) == ([0], None, None)


def test_quick_answers_score_more_and_the_better_team_wins():
    table = quiz(4)
    table.act(0, "answer", choice=1)
    table.advance(10)
    table.act(1, "answer", choice=1)
    table.advance(10)
    assert table.view(None).totals == [100, 75]
    with pytest.raises(Refused, match="No question is open"):
        table.act(2, "answer", choice=1)
    table.advance(60)
    assert table.result.winners == [0, 2]


def test_a_late_joiner_answers_the_open_question_for_the_smaller_team():
    table = quiz(3)
    late = table.join("Lee")
    table.act(late, "answer", choice=1)
    table.advance(20)
    assert table.view(late).totals == [0, 100]


def test_nobody_waits_for_a_leaver():
    table = quiz(3)
    table.act(0, "answer", choice=1)
    table.act(1, "answer", choice=0)
    table.leave(2)
    assert table.view(0).round.reveal.votes == [1, 1, 0, 0]


def test_the_double_needs_its_unlock_and_works_once_even_after_coming_back():
    table = quiz([veteran(DOUBLE), "Bob"])
    with pytest.raises(Refused, match="no double"):
        table.act(1, "answer", choice=1, double=True)
    table.act(0, "answer", choice=1, double=True)
    table.advance(20 + REVEAL_SECONDS)
    assert table.view(0).totals == [200, 0]
    table.leave(0)
    with pytest.raises(Refused, match="no double"):
        table.act(table.join(veteran(DOUBLE)), "answer", choice=3, double=True)


def test_check_finds_no_bug():
    assert check(Quiz, matches=25, seconds=120).finding is None
