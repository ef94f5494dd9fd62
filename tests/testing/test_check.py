import pytest

from playhall.cli import main
from playhall.games import GAMES
from playhall.testing.check import check
from tests.testing import planted

CRASH, STUCK, SECRET = "The game crashes", "The game is stuck", "A secret shows"
CHANGES = "State changes when it is stored"
LUCK = 2
"""Hypothesis draws on the constants of whatever modules are loaded, so its matches vary."""
BUGS = [
    # The game, the title, words of the detail, and the most steps that it should take.
    ("CrashInAction", CRASH, "in played: 1 / (len(self.pile) - 3)", 3),
    ("CrashOnOddArgument", CRASH, "IndexError", 2),
    ("CrashInHook", CRASH, "in on_return", 2),
    ("CrashInTimer", CRASH, "in time_out", 2),
    ("CrashInTick", CRASH, "OverflowError: too fast", 2),
    ("CrashInJobResult", CRASH, "in fetched", 2),
    ("CrashInJobFailure", CRASH, "in failed", 2),
    ("CrashOnOption", CRASH, "ZeroDivisionError", 1),
    ("CrashInBot", CRASH, "in bot", 2),
    ("WrongType", "The state cannot be stored", "`self.turn`", 1),
    ("Alias", CHANGES, "self.pile and self.last are the same list", 1),
    ("Subclass", CHANGES, "self.pieces[0] is a King", 1),
    ("DictSubclass", CHANGES, "self.tally is a Counter", 1),
    ("SortingView", "A view changes the state", "changed self.pile", 2),
    ("NeverFinishes", STUCK, "play: You do not hold that card.", 6),
    ("WaitsForALeaver", STUCK, "play: It is not your turn.", 1),
    ("CountsOnSeatZero", STUCK, "play: It is not your turn.", 4),
    ("StuckOnWords", STUCK, "play: It is not your turn.", 1),
    ("TimerLoop", STUCK, "timers set each other", 2),
    ("UnsendableView", "A view cannot be sent", "object", 1),
    ("InfiniteView", "A view cannot be sent", "`$.hint`", 1),
    ("MistypedView", "A view does not match its annotation", "`$.hint`", 1),
    ("WiderView", "A view does not match its annotation", "`$.debug`", 0),
    ("UnsendableEvent", "An event cannot be sent", "`$.card`", 1),
    ("MistypedEvent", "An event does not match its annotation", "`$.card`", 1),
    ("ShowsAHand", SECRET, "depends on self.hands[", 0),
    ("ShowsOneBit", SECRET, "depends on self.hands[0]", 2),
    ("ShowsSpectators", SECRET, "view(None) depends on self.hands[1]", 0),
    ("ShowsTheDeck", SECRET, "depends on self.deck", 0),
    ("ShowsANestedSecret", SECRET, "depends on self.members[1].role", 0),
    ("TellsADraw", SECRET, "`drew.cards[0]` tells everyone a value of self.hands[", 1),
    ("TellsTheDeal", SECRET, "`drew.cards[0]` tells everyone a value of self.hands[0]", 0),
    ("TellsABid", SECRET, "`played.card` tells everyone a value of self.bids[", 1),
    ("TellsInATick", SECRET, "`played.card` tells everyone a value of self.deck", 1),
]


def examine(game, matches=2000):
    return check(game, matches, seconds=600)


@pytest.mark.parametrize(("name", "title", "words", "steps"), BUGS, ids=[bug[0] for bug in BUGS])
def test_a_planted_bug_is_reported_with_a_short_test_that_fails(name, title, words, steps):
    found = examine(getattr(planted, name)).finding
    assert found.title == title
    assert words in found.detail
    assert len(found.script.steps) <= steps + LUCK, found.script.as_test()
    pasted = {}
    exec(found.script.as_test(), pasted)
    with pytest.raises(Exception) as raised:
        pasted["test_found_by_check"]()
    assert found.signature[0] in (raised.typename, getattr(raised.value, "rule", None))


@pytest.mark.parametrize("name", ["Sound", "Nested", "Password"])
def test_sizes_played_cards_and_moves_that_are_hard_to_find_raise_no_alarm(name):
    report = examine(getattr(planted, name), 10 if name == "Password" else 60)
    assert report.finding is None
    assert report.finished > 0


@pytest.mark.parametrize("name", ["Draws", "DrawsOpenly", "TakesAFaceUpCard", "Hints"])
def test_events_that_tell_of_a_secret_on_purpose_raise_no_alarm(name):
    report = examine(getattr(planted, name), 30)
    assert report.finding is None
    assert "play" in report.accepted


def test_rules_that_use_outside_randomness_are_reported():
    assert examine(planted.Unrepeatable).finding.title == "The rules do not repeat"


def test_an_endless_loop_is_interrupted_and_located():
    found = examine(planted.EndlessLoop).finding
    assert found.title == "The game never returns"
    assert "in played" in found.detail


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_the_built_in_games_pass(game):
    report = examine(game, 3)
    assert report.finding is None
    assert report.accepted


def test_the_command_fails_with_the_report(capsys, tmp_path):
    (tmp_path / "buggy.py").write_text("from tests.testing.planted import Alias\n")
    assert main(["check", str(tmp_path / "buggy.py"), "--seconds", "600"]) == 1
    printed = capsys.readouterr().out
    assert printed.startswith("cards: State changes when it is stored.")
    assert "    table.act(0, 'play', card=" in printed


def test_the_command_says_which_actions_it_never_got_through(capsys, tmp_path):
    (tmp_path / "hard.py").write_text("from tests.testing.planted import Password\n")
    assert main(["check", str(tmp_path / "hard.py"), "--matches", "1"]) == 0
    assert "Never accepted, and so not checked: play." in capsys.readouterr().out
