"""The soak's verdicts can be no."""

from bench.soak import findings
from bench.soak.findings import Sample


def sample(seconds, mib=100, store=0, **metrics):
    usual = dict.fromkeys((*findings.HELD, "tasks", "open_fds", "memory_blocks"), 0)
    usual |= {"resident_memory_bytes": mib * 2**20, "matches_total": seconds}
    return Sample(seconds, usual | metrics, store, 0)


def test_memory_that_keeps_growing_has_not_levelled_off():
    assert findings.memory([sample(s, 100 + min(s, 300)) for s in range(900)]).holds
    assert findings.memory([sample(s, 100 + s / 30) for s in range(900)]).holds is False
    assert findings.memory([sample(s) for s in range(60)]).holds is None


def test_what_outlives_the_visitors_is_named():
    assert findings.leaks(sample(0), sample(900)).holds
    assert findings.leftovers(sample(0), sample(900, timers=1, tasks=9)) == {
        "timers": 1,
        "tasks": 9,
    }


def test_a_store_that_grows_faster_than_its_matches_is_noticed():
    assert findings.growth([sample(s, store=500 * s) for s in range(900)]).holds
    assert findings.growth([sample(s, store=s * s) for s in range(900)]).holds is False
