"""Pairing, as a function of tickets and the time."""

import itertools
import math
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from playhall.lobby.pairing import GATHER_SECONDS, WIDENING, WINDOW, Shape, Ticket, pair


def parties(*sizes, ratings=None):
    """Tickets a, b, c and so on, a millisecond apart."""
    return [
        Ticket(tuple(f"{name}{n}" for n in range(size)), index / 1000, rating)
        for index, (name, size, rating) in enumerate(
            zip("abcdefghijkl", sizes, ratings or itertools.repeat(0), strict=False)
        )
    ]


def rated(*ratings):
    return parties(*[1] * len(ratings), ratings=ratings)


def names(tables):
    return ["".join(ticket.players[0][0] for ticket in table.tickets) for table in tables]


def sides(table):
    teams = {}
    for ticket, (team, *_) in zip(table.tickets, table.teams, strict=True):
        teams[team] = teams.get(team, "") + ticket.players[0][0]
    return sorted(teams.values())


def test_casual_is_first_come_whatever_the_ratings():
    assert names(pair(reversed(rated(900, 2000, 900, 2000, 900)), Shape(2, 2), 1)) == ["ab", "cd"]


def test_ranked_pairs_neighbours_in_rating():
    tickets = rated(900, 2000, 950, 2040, 1500)
    assert names(pair(tickets, Shape(2, 2, ranked=True), 0.01)) == ["ac", "bd"]


def test_the_window_widens_with_the_longer_wait():
    shape, gap = Shape(2, 2, ranked=True), WINDOW + 10 * WIDENING
    for now, tables in ((9.9, []), (10.1, ["ab"])):
        tickets = [Ticket(("a",), 0, 1500 + gap), Ticket(("b",), now, 1500)]
        assert names(pair(tickets, shape, now)) == tables


def test_a_range_waits_for_more_from_when_it_had_enough():
    tickets = [Ticket(("a",), 0), Ticket(("b",), 60), Ticket(("c",), 61)]
    assert pair(tickets[:1], Shape(2, 4), 1000) == []
    assert pair(tickets, Shape(2, 4), 60 + GATHER_SECONDS - 0.1) == []
    assert names(pair(tickets, Shape(2, 4), 60 + GATHER_SECONDS)) == ["abc"]
    assert names(pair(tickets, Shape(2, 3), 61)) == ["abc"]


def test_a_party_that_does_not_fit_holds_nobody_up():
    doubles = Shape(4, 4, teams=2)
    assert names(pair(parties(1, 2, 2), doubles, 1)) == ["bc"]
    assert names(pair(parties(2, 1, 2), doubles, 1)) == ["ac"]
    assert names(pair(parties(3, 3, 2, 1), Shape(4, 4), 1)) == ["ad"]
    assert pair(parties(2, 2, 2), Shape(6, 6, teams=2), 1) == []
    (table,) = pair(parties(3, 3, 2, 2, 2), Shape(12, 12, teams=2), 1)
    assert sides(table) == ["ab", "cde"]


def test_a_casual_party_that_is_larger_than_a_team_plays_itself():
    (table,) = pair(parties(4), Shape(4, 4, teams=2), 0)
    assert sorted(table.teams[0]) == [0, 0, 1, 1]


def test_ranked_teams_are_balanced_in_any_order_of_arrival():
    for ratings in itertools.permutations((1400, 1450, 1550, 1600)):
        (table,) = pair(rated(*ratings), Shape(4, 4, teams=2, ranked=True), 10)
        totals = Counter()
        for ticket, (team,) in zip(table.tickets, table.teams, strict=True):
            totals[team] += ticket.rating
        assert totals == {0: 3000, 1: 3000}


def test_a_short_table_has_equal_teams_if_ranked():
    assert names(pair(rated(*[1500] * 5), Shape(2, 8, teams=2, ranked=True), 10)) == ["abcd"]
    assert names(pair(rated(*[1500] * 5), Shape(2, 8, teams=2), 10)) == ["abcde"]


def test_bots_make_up_the_fewest_players_or_even_the_teams():
    assert pair(parties(1), Shape(2, 8, bot_wait=10), 9) == []
    assert [table.bots for table in pair(parties(1), Shape(2, 8, bot_wait=10), 10)] == [1]
    assert [table.bots for table in pair(parties(3), Shape(2, 8, 2, bot_wait=10), 10)] == [3]


@st.composite
def queues(draw):
    teams, ranked = draw(st.integers(1, 3)), draw(st.booleans())
    most = draw(st.integers(max(teams, 2), 9))
    fewest = draw(st.integers(max(teams, 2), most))
    bot_wait = math.inf if ranked else draw(st.sampled_from([math.inf, 8]))
    shape = Shape(fewest, most, teams, ranked, bot_wait)
    largest = most if not ranked else shape.team_size if teams > 1 else 1
    ticket = st.tuples(st.integers(1, largest), st.floats(0, 10), st.floats(500, 2500))
    return shape, [
        Ticket(tuple(f"{number}-{n}" for n in range(size)), since, rating)
        for number, (size, since, rating) in enumerate(draw(st.lists(ticket, max_size=40)))
    ]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(queues())
def test_every_table_is_sound_and_nobody_sits_twice(queue):
    shape, tickets = queue
    tables = pair(tickets, shape, 10)
    seated = [ticket for table in tables for ticket in table.tickets]
    assert len(set(seated)) == len(seated) and set(seated) <= set(tickets)
    for table in tables:
        loads = Counter(team for teams in table.teams for team in teams)
        assert shape.fewest <= loads.total() + table.bots <= shape.most
        assert max(loads.values()) <= shape.team_size
        for ticket, teams in zip(table.tickets, table.teams, strict=True):
            assert len(teams) == len(ticket.players)
            assert len(set(teams)) == 1 or len(teams) > shape.team_size
        waited = 10 - table.tickets[0].since
        assert not table.bots or waited >= shape.bot_wait
        if shape.ranked:
            ratings = [ticket.rating for ticket in table.tickets]
            assert max(ratings) - min(ratings) <= WINDOW + WIDENING * waited + 1e-6
