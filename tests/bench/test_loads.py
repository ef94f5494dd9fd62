"""Each load plays against a real Playhall. Nothing is timed, and no peer is needed."""

import os
import shutil
import time
from collections import Counter

import pytest

from bench.process import Failed
from bench.trial import HERE, Plan, Trial
from bench.works import dialects, hall
from playhall.games import tictactoe

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and shutil.which("taskset")),
    reason="The benchmark needs Linux and Node: apt-get install nodejs",
)


@pytest.fixture
def trial(tmp_path):
    cores = sorted(os.sched_getaffinity(0))
    plan = Plan(seconds=0.01, warm_up=0.01, scale=1, server_core=cores[-1], load_core=cores[0])
    with Trial(plan, "playhall", tmp_path, {}) as trial:
        yield trial


def play_until(load, **least):
    load.call("play")
    total, deadline = Counter(), time.monotonic() + 90
    while any(total[name] < count for name, count in least.items()):
        assert time.monotonic() < deadline, total
        time.sleep(0.05)
        counts = load.call("count")
        total.update({name: counts[name] or 0 for name in least})


def test_tictactoe_is_played_and_rematched(trial):
    load = trial.load("turns", trial.serve("tictactoe"))
    load.call("seat", 2)
    play_until(load, matches=6, moves=30)


def test_a_server_that_names_the_wrong_winner_fails(trial):
    source = (HERE.parent / tictactoe.__file__).read_text()
    crooked = source.replace("winners=[seat]", "winners=[1 - seat]").replace("page =", "_page =")
    (trial.folder / "crooked.py").write_text(crooked)
    load = trial.load("turns", trial.serve("tictactoe", "crooked.py"))
    load.call("seat", 1)
    with pytest.raises(Failed, match="AssertionError"):
        play_until(load, matches=20)


def test_a_refusal_fails(trial):
    load = trial.load("realtime", trial.serve("arena"), game="arena", options={"capacity": 1})
    with pytest.raises(Failed, match="room_full"):
        load.call("seat", 1, 2)


def test_cards_are_played_to_the_end(trial):
    load = trial.load("cards", trial.serve("eights", HERE.parent / "examples" / "eights"))
    load.call("seat", 4)
    play_until(load, matches=1)


def test_ships_fly_in_skirmish(trial):
    server = trial.serve("skirmish", HERE / "games" / "skirmish.py")
    load = trial.load("realtime", server, game="skirmish")
    load.call("seat", 1, 2)
    play_until(load, fewest=1, moving=2)


def test_a_wave_of_players_is_seated(trial):
    load = trial.load("join", trial.serve("tictactoe"))
    window = trial.measure(load, lambda: load.call("arrive", 5))
    assert window.counts["joins"] == 10
    assert window.cpu > 0


def test_visitors_use_a_hall_with_a_past_while_its_arena_runs(trial):
    hall.store_results(trial.store, 200)
    load = trial.load("hall", trial.serve("arena"))
    load.call("fill", 50, 3, 2)
    play_until(load, join=1, leaderboard=1, heard=1, register=1, fewest=1, moving=1)


def test_the_tictactoe_dialect_is_played_and_rematched(trial):
    load = dialects.connect(trial, "tictactoe", "turns")
    load.call("seat", 2)
    play_until(load, matches=6)


def test_squares_move_in_the_arena_dialect(trial):
    load = dialects.connect(trial, "arena", "realtime")
    load.call("seat", 1, 2)
    play_until(load, fewest=1, moving=2)
