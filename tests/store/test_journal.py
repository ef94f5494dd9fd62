import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playhall.store import StoreError, checkpoint, directory, history, journal, replays
from playhall.store.batch import Batch, NewRoom, StoredRoom
from playhall.store.link import Link
from tests.support.docs import ROOT
from tests.support.stores import Numbered, finished, guest


def wins(store, player):
    return sum(record.wins for record in store.read(history.profile, player).games)


def replay(store, room, match):
    found = store.read(replays.load, f"{room:x}-{match}", 30)
    return found and found.snapshots


@pytest.fixture
def lose_answer(monkeypatch):
    """Makes the next statement that starts with `prefix` succeed, and seem to fail."""
    real = Link._call

    def arm(prefix):
        def call(link, sql, *rest):
            cursor = real(link, sql, *rest)
            if sql.startswith(prefix):
                monkeypatch.setattr(Link, "_call", real)
                link.close()
                raise StoreError("The connection was lost.")
            return cursor

        monkeypatch.setattr(Link, "_call", call)

    return arm


def test_a_crash_keeps_the_latest_head_and_snapshot_of_each_live_room(store, restart):
    store.put_rooms(1, 2, 3)
    store.put(saves=[(1, 1, b"h1", b"a"), (3, 1, None, b"x")])
    store.checkpoint()
    store.put(saves=[(1, 1, None, b"b"), (1, 1, None, b"c")], closed=[3])
    assert restart(store).rooms == [
        StoredRoom(1, "C1", "duel", b"h1", b"c"),
        StoredRoom(2, "C2", "duel", b"head", None),
    ]


def test_a_clean_close_leaves_no_records_and_the_rooms_resume(store, start):
    store.put_rooms(1)
    store.close()
    assert store.count("records") == 0
    assert [room.id for room in start().rooms] == [1]


def test_a_code_can_be_used_again_in_the_batch_that_frees_it(store):
    store.put_rooms(1)
    receipt = store.put(closed=[1, 3], opened=[NewRoom(3, "C1", "duel"), NewRoom(2, "C1", "duel")])
    assert receipt.lost_codes == []
    assert store.read(directory.by_codes, ["C1"])["C1"].room == 2


def test_seats_follow_their_players_and_go_with_their_room(store):
    store.put_rooms(1, 2)
    store.put(seats={"ann": 1, "bob": 1, "cy": 1})
    store.put(seats={"ann": 2, "bob": None, "di": None})
    assert store.read(directory.by_players, ["bob"]) == {}
    assert store.read(directory.by_players, ["cy"])["cy"].code == "C1"
    store.put(closed=[1])
    assert store.read(directory.by_players, ["ann"])["ann"].room == 2
    assert store.count("seats") == 1


def test_a_batch_of_thousands_of_rows_is_stored_whole(store, restart):
    store.put(guests=[guest(f"p{n}") for n in range(3000)])
    store.put_rooms(*range(1, 1001))
    assert len(restart(store).rooms) == 1000
    assert store.count("tokens") == 3004


@pytest.mark.parametrize(("ranked", "last"), [(True, "COMMIT"), (False, "INSERT INTO records")])
def test_a_batch_whose_answer_was_lost_is_stored_once(store, lose_answer, ranked, last):
    store.put_rooms(1)
    result = finished(1, 1, "ann", "bob", ranked=ranked)
    batch = Batch(9, saves=[(1, 1, None, b"a")], results=[result])
    lose_answer(last)
    with pytest.raises(StoreError):
        store.commit(batch)
    receipt = store.commit(batch)
    store.checkpoint()
    assert store.commit(batch) == receipt
    store.checkpoint()
    assert (wins(store, "ann"), replay(store, 1, 1)) == (1, [b"a"])
    if ranked:
        won = next(change for change in receipt.ratings[1, 1] if change.id == "ann")
        assert won.before == 1500 < won.after == store.read(history.profile, "ann").games[0].rating


def test_closing_after_a_lost_answer_hands_that_batch_over_too(start, lose_answer):
    store = start(node="a")
    store.put_rooms(1)
    lose_answer("INSERT INTO records")
    with pytest.raises(StoreError):
        store.put(saves=[(1, 1, None, b"late")])
    store.close()
    assert start().rooms[0].snapshot == b"late"


def test_a_checkpoint_whose_answer_was_lost_counts_once(store, lose_answer):
    store.put(results=[finished(1, 1, "ann", "bob")])
    lose_answer("COMMIT")
    with pytest.raises(StoreError):
        store.checkpoint()
    store.checkpoint()
    assert wins(store, "ann") == 1


def test_commits_keep_the_journal_short_without_any_tidying(store, monkeypatch):
    monkeypatch.setattr(journal, "CHECKPOINT_RECORDS", 10)
    store.put_rooms(1)
    for move in range(100):
        store.put(saves=[(1, 1, None, b"%d" % move)])
    assert store.count("records") <= 10


def test_moves_and_casual_results_take_one_statement(store, monkeypatch):
    calls, real = [], Link._call
    monkeypatch.setattr(Link, "_call", lambda *call: calls.append(call) or real(*call))
    store.put(
        saves=[(room, 1, b"h", b"s") for room in range(500)],
        results=[finished(room, 1, "ann", "bob") for room in range(500)],
    )
    assert len(calls) == 1


def test_an_idle_store_folds_its_records(store):
    store.tidy()
    store.tidy()
    assert store.count("records") == 0


def test_replays_and_tallies_are_exact_wherever_checkpoints_and_crashes_fall(
    store, restart, monkeypatch
):
    monkeypatch.setattr(checkpoint, "_STEP_ROOMS", (1, 1))
    frames, matches, serial = {}, dict.fromkeys((1, 2, 3), 1), iter(range(10**6))
    store.put_rooms(*matches)
    now = [store]
    steps = st.tuples(
        st.sampled_from(["move", "move", "finish", "finish", "fold", "fold", "crash"]),
        st.sampled_from(list(matches)),
    )

    @settings(derandomize=True, deadline=None, max_examples=10, database=None)
    @given(st.lists(steps, min_size=12, max_size=12))
    def play(script):
        for step, room in script:
            if step == "fold":
                now[0]._journal.fold()
            elif step == "crash":
                now[0] = restart(now[0])
            else:
                match, snapshot = matches[room], b"%d" % next(serial)
                frames.setdefault((room, match), []).append(snapshot)
                results = [finished(room, match, "ann", "bob")] if step == "finish" else []
                now[0].put(saves=[(room, match, None, snapshot)], results=results)
                matches[room] += len(results)
            assert wins(now[0], "ann") == sum(matches.values()) - 3
            for match in range(max(1, matches[room] - 2), matches[room] + 1):
                expected = frames[room, match] if match < matches[room] else None
                assert replay(now[0], room, match) == expected

    play()


WRITER = """
import sys
from playhall.store import journal
from tests.support.stores import Numbered, finished, guest
journal.CHECKPOINT_RECORDS = 7
store = Numbered(sys.argv[1])
store.open()
store.put(guests=[guest("ann"), guest("bob")])
store.put_rooms(*range(1, 101))
for match in range(1, 5000):
    store.put(
        saves=[(room, match, None, b"%d" % match) for room in range(1, 101)],
        results=[finished(room, match, "ann", "bob") for room in range(1, 101)],
    )
    print(match, flush=True)
"""


def test_kill_9_loses_no_commit_and_counts_no_result_twice(url, restart):
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, url], cwd=ROOT, stdout=subprocess.PIPE
    ) as writer:
        for line in writer.stdout:
            if int(line) == 21:
                writer.kill()
    store = restart(Numbered(url))
    (stored,) = {int(room.snapshot) for room in store.rooms}
    assert stored >= int(line) >= 21
    assert wins(store, "ann") == 100 * stored
    assert replay(store, 100, stored) == [b"%d" % stored]
