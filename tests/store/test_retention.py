from playhall.store import players, replays, retention, sanctions
from playhall.store.sanctions import Sanction
from tests.support.stores import finished, guest


def play(store, room):
    store.put_rooms(room)
    store.put(saves=[(room, 1, None, b"a")], results=[finished(room, 1, "ann", "bob")])
    store.checkpoint()


def test_old_replays_go_unless_their_room_is_live_or_played_on(store):
    for room in (1, 2, 3):
        play(store, room)
    store.sql("UPDATE chunks SET stored = stored - 31 * 86400")
    store.put(saves=[(3, 2, None, b"b")], results=[finished(3, 2, "ann", "bob")], closed=[1, 3])
    store.checkpoint()
    store.tidy()
    kept = [room for room in (1, 2, 3) if store.read(replays.load, f"{room}-1", 30)]
    assert (kept, store.count("matches")) == ([2, 3], 4)


def test_a_match_older_than_the_setting_has_no_replay(store):
    store.put(saves=[(1, 1, None, b"a")], results=[finished(1, 1, "ann", ended=1000)])
    assert store.read(replays.load, "1-1", 30) is None


def test_no_snapshot_is_kept_with_replays_off_or_for_match_zero(start, restart):
    store = start(replay_days=0)
    play(store, 1)
    store = restart(store)
    store.put(saves=[(1, 0, None, b"b")])
    assert store.owned()[0].snapshot == b"b"
    assert store.count("chunks") == 0


def test_a_closed_room_keeps_no_snapshots_of_a_match_without_a_result(store):
    play(store, 1)
    store.put(saves=[(1, 2, None, b"b")])
    store.checkpoint()
    store.put(closed=[1])
    store.checkpoint()
    assert store.count("chunks") == 1


def test_a_guest_who_never_played_goes_with_their_last_token(store):
    store.put(guests=[guest(player) for player in ("eve", "fay", *map(str, range(300)))])
    play(store, 1)
    store.write(players.register, "cy", "Cy", "cy", "hash")
    store.write(sanctions.impose, [Sanction("eve", "ban", "")])
    store.sql("UPDATE tokens SET used = used - 91 * 86400")
    store.write(players.touch, [guest("fay").token_hash])
    assert store.write(retention.sweep, 30, 90)
    assert not store.write(retention.sweep, 30, 90)
    assert {a.id for a in store.read(players.newest, 999)} == {"ann", "bob", "cy", "eve", "fay"}
    assert store.count("tokens") == 1
