from concurrent.futures import ThreadPoolExecutor

import pytest

from playhall.store import Fenced, StoreError, deliveries, directory, history, leases, replays
from playhall.store.batch import Batch, NewRoom
from tests.support.services import Postgres
from tests.support.stores import Numbered, finished, guest


@pytest.fixture
def url(postgres):
    return postgres.database()


@pytest.fixture
def nodes(start):
    a, b = (start(node=name, lease_seconds=600) for name in "ab")
    a.put(guests=[guest("ann"), guest("bob")])
    return a, b


def expire(store):
    store.sql(f"UPDATE nodes SET expires = 0 WHERE id = '{store.node}'")


def test_a_survivor_takes_a_dead_node_s_rooms_and_results_and_fences_it(nodes):
    a, b = nodes
    a.deliver = True
    a.put_rooms(1, 2)
    a.put(saves=[(1, 1, None, b"x")], results=[finished(2, 1, "ann", "bob")], seats={"ann": 1})
    assert not b.bury("a")
    expire(a)
    assert b.bury("a")
    adopted = b.adopt([1])
    assert len(adopted) == 1
    assert {room.id: room.snapshot for room in adopted + b.adopt([2])} == {1: b"x", 2: None}
    for batch in ({"saves": [(1, 1, None, b"twin")]}, {"closed": [1]}):
        with pytest.raises(Fenced):
            a.put(**batch)
    for write in (a.renew, a.checkpoint):
        with pytest.raises(Fenced):
            write()
    assert b.read(directory.by_players, ["ann"])["ann"].node == "b"
    assert b.read(history.profile, "ann").games[0].wins == 1
    assert len(b.read(deliveries.due, "b", 1.0, 9)) == 1
    assert a.open() == []
    assert b.read(leases.roll) == {"a": True, "b": True}


def test_a_replay_spans_the_nodes_that_owned_its_room(nodes):
    a, b = nodes
    a.seq = 100
    a.put_rooms(1)
    a.put(saves=[(1, 1, None, b"1")])
    a.hand_over()
    b.adopt([1])
    b.put(saves=[(1, 1, None, b"2")], results=[finished(1, 1, "ann", "bob")])
    assert a.read(replays.load, "1-1", 30).snapshots == [b"1", b"2"]
    b.checkpoint()
    assert a.read(replays.load, "1-1", 30).snapshots == [b"1", b"2"]


def test_the_second_node_to_use_a_code_or_seat_a_player_is_told(nodes):
    a, b = nodes
    a.put(opened=[NewRoom(1, "SAME", "duel")], seats={"ann": 1})
    batch = Batch(1, opened=[NewRoom(2, "SAME", "duel")], seats={"ann": 2, "bob": 2})
    receipt = b.commit(batch)
    assert (receipt.lost_codes, receipt.lost_seats) == ([2], ["ann"])
    assert b.commit(batch) == receipt
    b.commit(Batch(2, seats={"ann": None}))
    assert (
        b.read(directory.by_codes, ["SAME"])["SAME"].room
        == b.read(directory.by_players, ["ann"])["ann"].room
        == 1
    )


def test_nodes_that_share_players_neither_deadlock_nor_lose_a_count(nodes):
    def work(store, room, pairs):
        for match in range(1, 31):
            store.put(
                results=[
                    finished(room + n, match, *pair, ranked=True) for n, pair in enumerate(pairs)
                ]
            )
            store.checkpoint()

    a, b = nodes
    pairs = [("ann", "bob"), ("cy", "di")]
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(work, a, 10, pairs), pool.submit(work, b, 20, pairs[::-1])]:
            job.result()
    (game,) = a.read(history.profile, "ann").games
    assert (game.wins, len({rating for _, rating in game.ratings})) == (60, 60)


def test_a_node_paused_inside_a_commit_does_not_hold_up_its_takeover(start):
    a, b = start(node="a", lease_seconds=0.5), start(node="b", lease_seconds=600)
    with pytest.raises(StoreError), a.writer.transaction():
        leases.hold(a.writer, a._journal.lease)
        while not b.bury("a"):
            pass


def test_a_second_server_without_a_node_name_is_told(start):
    start(lease_seconds=600)
    with pytest.raises(StoreError, match="Another server"):
        start(lease_seconds=0.5)


@pytest.mark.parametrize(("fail", "mend"), [("stop", "start"), ("pause", "resume")])
def test_an_outage_is_an_error_and_heals_by_itself(fail, mend):
    with Postgres() as server:
        store = Numbered(server.database(), lease_seconds=4)
        store.open()
        store.put_rooms(1)
        store.read(leases.roll)
        batch = Batch(5, saves=[(1, 1, None, b"x")])
        getattr(server, fail)()
        with pytest.raises(StoreError, match="cannot be used"):
            store.commit(batch)
        getattr(server, mend)()
        store.commit(batch)
        assert store.read(directory.by_codes, ["C1"])["C1"].room == 1
        assert store.owned()[0].snapshot == b"x"
        store.close()
