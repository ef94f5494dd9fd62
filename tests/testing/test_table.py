import asyncio

import pytest

from playhall import Character, Game, Player, Refused
from playhall.games.arena import Arena
from playhall.games.tictactoe import TicTacToe
from playhall.testing import Table, TableError
from tests.support.hall import seated
from tests.testing import planted
from tests.testing.diary import Diary, Noted


class Cast(Game):
    name = "cast"
    characters = (Character("cat"), Character("dog"))

    def view(self, seat):
        return {seat: "here"}


def test_a_match_is_played_to_its_result_and_a_rematch_changes_the_opener():
    table = Table(TicTacToe)
    for turn, cell in enumerate([0, 3, 1, 4, 2]):
        table.act(turn % 2, "place", cell=cell)
    assert (table.result.winners, table.room.series.wins) == ([0], {0: 1})
    with pytest.raises(Refused, match="over"):
        table.act(1, "place", cell=8)
    table.rematch()
    assert (table.result, table.view(0).turn) == (None, 1)


@pytest.mark.parametrize(
    ("seat", "cell", "words"), [(1, 0, "not your turn"), (0, 9, "<= 8"), (0, "a", "Expected `int`")]
)
def test_a_refusal_is_raised_and_changes_nothing(seat, cell, words):
    table = Table(TicTacToe)
    before = table.view(0)
    with pytest.raises(Refused, match=words):
        table.act(seat, "place", cell=cell)
    assert table.view(0) == before


def test_a_slip_in_the_test_does_not_pass_for_a_refusal():
    table = Table(TicTacToe)
    for slip in (
        lambda: table.act(0, "plaice"),
        lambda: table.act(2, "place", cell=0),
        lambda: table.advance(-1),
        lambda: table.answer(1),
        lambda: table.reconnect(0),
        lambda: Table(Cast).view(None),
    ):
        with pytest.raises(TableError):
            slip()


def test_bad_options_and_too_few_players_are_refused():
    with pytest.raises(Refused, match="no option 'turns'"):
        Table(TicTacToe, options={"turns": 1})
    with pytest.raises(Refused, match="at least 2"):
        Table(TicTacToe, 1)


def test_a_bug_is_the_authors_own_exception_and_is_not_logged(caplog):
    table = Table(planted.CrashInTimer)
    table.act(0, "play", card=table.view(0).hand[0])
    with pytest.raises(IndexError) as raised:
        table.advance(30)
    assert raised.traceback[-1].name == "time_out"
    assert caplog.records == []


def test_timers_fire_in_order_and_small_steps_add_up():
    table = Table(Diary)
    table.act(0, "remind", seconds=0.8)
    table.act(0, "remind", seconds=0.25)
    for _ in range(7):
        table.advance(0.1)
    assert table.view(0)[1:] == ["after 0.25"]
    table.advance(0.1)
    assert table.view(0)[1:] == ["after 0.25", "after 0.8"]


def test_a_realtime_game_ticks_with_the_clock():
    table = Table(Arena, options={"gems": 0})
    table.state.players[0].x = 0
    table.act(0, "steer", dx=1, dy=0)
    table.advance(2)
    assert table.view(0).players[0].x == 360


def test_events_reach_only_their_seats_and_are_read_once():
    table = Table(Diary, 3)
    table.drop(2)
    table.act(0, "whisper", to=1)
    table.act(1, "whisper", to=None)
    assert table.events(1) == [Noted("from 0"), Noted("from 1")]
    assert table.events(0) == table.events(None) == [Noted("from 1")]
    assert table.events(1) == table.events(2) == []


def test_a_late_joiner_brings_data_or_is_turned_away():
    table = Table(Diary)
    with pytest.raises(Refused, match="Not you"):
        table.join("Mallory")
    assert table.join(Player("7", "Bob", data={"level": 3})) == 1
    assert table.view(1)[-1] == "join 1 {'level': 3}"
    seat = table.join()
    assert table.players[seat].name == "Player 3"


def test_an_ejected_player_leaves():
    table = Table(Diary, 2)
    table.act(1, "cheat")
    assert (table.ejected, list(table.players)) == ({1: "Too lucky."}, [0])


def test_jobs_wait_for_the_test_in_any_order():
    table = Table(Diary)
    table.act(0, "look_up", word="a")
    table.act(0, "look_up", word="b")
    assert table.jobs == [("fetch", ("a",)), ("fetch", ("b",))]
    table.answer("bee", job=1)
    table.fail("No.")
    assert (table.view(0)[1:], table.jobs) == (["bee", "No."], [])


def test_picks_follow_the_rooms_rules():
    table = Table(Cast, start=False)
    table.pick(0, "dog")
    with pytest.raises(Refused, match="already taken"):
        table.pick(1, "dog")
    table.pick(1, "cat")
    table.ready(0)
    assert table.room.phase == "waiting"
    table.ready(1)
    assert (table.players[0].character, table.view(0)) == ("dog", {"0": "here"})


def test_the_seed_decides_the_deal():
    hands = [Table(planted.Sound, seed=seed).view(0).hand for seed in (1, 1, 2)]
    assert hands[0] == hands[1] != hands[2]


def test_state_that_the_test_set_up_survives_a_refusal():
    table = Table(TicTacToe)
    table.state.board[4] = 1
    with pytest.raises(Refused, match="taken"):
        table.act(0, "place", cell=4)
    assert table.view(0).board[4] == 1


def test_a_bot_takes_a_leavers_seat_where_the_game_asks():
    class Relieved(TicTacToe):
        replace_leavers = True

    table = Table(Relieved)
    table.leave(0)
    assert table.players[0].bot
    assert table.bot(1) is None
    assert table.bot(0).action == "place"


@pytest.mark.virtual
async def test_comings_and_goings_reach_the_game_as_they_do_in_a_hall(halls):
    table = Table(Diary, 3)
    table.drop(1)
    table.leave(2)
    table.advance(10)
    async with halls(Diary) as hall:
        ann, bob, cy = await seated(hall, "diary", 3)
        await ann.do("start")
        bob.drop()
        await cy.do("leave")
        await asyncio.sleep(10)
        assert table.view(0) == ann.view
    assert ann.view[-1] == "leave 1 at 5"
