import pytest

from examples.eights.game import Card, Drew, Eights
from playhall import Refused
from playhall.testing import Table
from playhall.testing.check import check


def dealt(*hands):
    table = Table(Eights, players=len(hands))
    table.state.hands = dict(enumerate(hands))
    table.state.pile, table.state.suit = [Card("hearts", 5)], "hearts"
    return table


def test_a_card_must_match_the_suit_or_the_rank():
    table = dealt([Card("clubs", 2), Card("clubs", 5)], [Card("hearts", 3)], [Card("clubs", 4)])
    with pytest.raises(Refused, match="Match the suit or the rank"):
        table.act(0, "play", card=Card("clubs", 2))
    table.act(0, "play", card=Card("clubs", 5))
    assert (table.view(1).suit, table.view(1).turn) == ("clubs", 1)


def test_an_eight_names_the_suit():
    table = dealt([Card("clubs", 8), Card("clubs", 2)], [Card("hearts", 3)], [Card("clubs", 4)])
    table.act(0, "play", card=Card("clubs", 8), suit="spades")
    assert table.view(1).suit == "spades"


def test_a_slow_player_draws_a_card_that_only_they_see():
    table = Table(Eights, players=3)
    table.advance(30)
    assert table.events(0) == [Drew(table.view(0).hand[-1])]
    assert table.events(1) == table.events(None) == table.view(None).hand == []
    assert table.view(1).counts == {0: 6, 1: 5, 2: 5}


def test_the_game_goes_on_without_a_leaver_who_comes_last():
    table = dealt([Card("clubs", 2)], [Card("hearts", 3)], [Card("clubs", 4)])
    table.leave(0)
    assert table.result is None
    table.act(1, "play", card=Card("hearts", 3))
    assert table.result.places == {1: 1, 2: 2, 0: 3}


def test_a_table_where_nobody_plays_comes_to_an_end():
    table = Table(Eights, players=3)
    table.advance(3600)
    assert table.result is not None


@pytest.mark.parametrize("players", [3, 6])
def test_bots_play_a_match_out(players):
    table = Table(Eights, players, seed=players)
    while table.result is None:
        table.bot(table.state.turn)
    assert sorted(table.result.places.values()) == list(range(1, players + 1))


def test_check_finds_no_bug():
    assert check(Eights, matches=15, seconds=120).finding is None
