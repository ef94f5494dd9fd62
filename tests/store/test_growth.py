"""Opening a store takes work in proportion to its rooms."""

from contextlib import closing

from playhall.store import Store
from playhall.store.batch import Batch, NewRoom


def steps_to_open(folder, count):
    """SQLite's own count of the instructions that it runs, in hundreds."""
    url = f"sqlite:///{folder / f'{count}.db'}"
    store = Store(url)
    store.open()
    rooms = [NewRoom(n, f"C{n}", "game") for n in range(1, count + 1)]
    store.commit(Batch(1, saves=[(room.id, 0, b"head", None) for room in rooms], opened=rooms))
    store.close()
    store, steps = Store(url), []
    connect = store.backend.connect

    def watched(**how):
        connection = connect(**how)
        connection.set_progress_handler(lambda: steps.append(1), 100)
        return connection

    store.backend.connect = watched
    with closing(store):
        assert len(store.open()) == count
        return len(steps)


def test_ten_times_the_rooms_take_about_ten_times_the_work(tmp_path):
    few, many = steps_to_open(tmp_path, 500), steps_to_open(tmp_path, 5000)
    assert 5 * few < many < 12 * few
