import os

import pytest

from playhall.store import journal, leases
from playhall.store.statement import Statement
from tests.cluster.simulation import simulate

ONE = os.environ.get("SEED")
SEEDS = [int(ONE)] if ONE else range(200 if os.environ.get("CI") else 8)


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_or_doubled_whatever_fails(world, tmp_path, seed):
    simulate(tmp_path, seed)


def test_a_seed_always_gives_the_same_run(tmp_path_factory):
    first, second = (simulate(tmp_path_factory.mktemp("run"), 1) for _ in range(2))
    assert first == second


def test_it_catches_a_commit_that_does_not_check_its_epoch(tmp_path_factory, monkeypatch):
    calls, unchecked = Statement.calls, []

    def without_the_check(statement, *arguments):
        for sql, values in calls(statement, *arguments):
            if statement is journal._APPEND or statement is leases._HOLD:
                sql = sql.replace("nodes.epoch = ?", "? IS NOT NULL")
                unchecked.append("? IS NOT NULL" in sql)
            yield sql, values

    monkeypatch.setattr(Statement, "calls", without_the_check)
    broken = pytest.RaisesExc(AssertionError, match=r"one owner|move is lost|two histories")
    with pytest.RaisesGroup(broken, allow_unwrapped=True):
        for seed in range(100):
            simulate(tmp_path_factory.mktemp("run"), seed)
    assert all(unchecked)
