import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

from playhall.store import Store, StoreError, history, players
from playhall.store.schema import metadata
from playhall.store.statement import Statement
from tests.support.docs import ROOT
from tests.support.services import free_port
from tests.support.stores import Numbered, guest


def test_the_migrations_make_the_tables_that_the_code_expects(store):
    store.check()
    with store.backend.session(store.backend.begin_reading) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "playhall_version"})
        assert compare_metadata(context, metadata) == []


def test_a_store_from_a_newer_version_is_left_alone(store, start):
    store.close()
    store.sql("UPDATE playhall_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer Playhall"):
        start()


def test_a_sqlite_file_is_private_and_belongs_to_one_server(tmp_path):
    first = Store(f"sqlite:///{tmp_path}/new folder/a?.db")
    first.open()
    (tmp_path / "link.db").symlink_to(tmp_path / "new folder/a?.db")
    second = Store(f"sqlite:///{tmp_path}/link.db")
    with pytest.raises(StoreError, match="Another server"):
        second.open()
    assert [file.stat().st_mode & 0o077 for file in tmp_path.glob("new folder/*")] == [0] * 4
    first.close()
    second.open()
    second.close()


@pytest.mark.parametrize("path", ["", "notes.txt", "notes.txt/a.db"])
def test_a_path_that_cannot_be_a_store_gets_one_sentence(tmp_path, path):
    (tmp_path / "notes.txt").write_text("keep me " * 200)
    with pytest.raises(StoreError, match=r"^The store at .* cannot be used: [^\n]*\.$"):
        Store(f"sqlite:///{tmp_path}/{path}").open()
    assert (tmp_path / "notes.txt").read_text() == "keep me " * 200


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "sqlite://",
        "mysql://me:hunter2@127.0.0.1:{port}/db",
        "postgresql://me:hunter2@127.0.0.1:port/db",
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/db",
        "postgres://me@127.0.0.1:{port}/db?password=hunter2",
    ],
)
def test_an_error_never_shows_the_password(url):
    with pytest.raises(StoreError) as caught:
        Store(url.format(port=free_port())).open()
    assert "hunter2" not in str(caught.value)
    assert "\n" not in str(caught.value)


def created(postgres, name, options=""):
    psycopg = pytest.importorskip("psycopg")
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        connection.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
    return closing(Numbered(postgres.url(name)))


def test_a_database_must_be_able_to_hold_any_name(postgres):
    with (
        created(postgres, "latin", "ENCODING 'LATIN1'") as store,
        pytest.raises(StoreError, match="create it with ENCODING 'UTF8'"),
    ):
        store.open()
    with created(postgres, "bare", "ENCODING 'SQL_ASCII'") as store:
        store.open()
        store.put(guests=[guest("ann", "Zoë 😀")])
        assert store.read(players.by_id, ["ann"])["ann"].name == "Zoë 😀"


def test_a_commit_waits_for_the_disk_whatever_the_database_says(postgres):
    with created(postgres, "hasty") as store:
        level = Statement(select(func.current_setting("synchronous_commit")))
        assert store.writer.one(level) == ("on",)


FILLER = """
import resource, signal, sys
from playhall.store import StoreError, journal
from playhall.store.batch import Batch
from tests.support.stores import Numbered, finished, guest

def limit(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
journal.CHECKPOINT_RECORDS = 5
store = Numbered(sys.argv[1])
store.open()
store.put(guests=[guest("ann")])
store.put_rooms(1)
size, refusals, match = 500_000, 0, 1
limit(size)
while refusals < 20:
    save = (1, match, None, b"%9000d" % match)
    try:
        store.commit(Batch(10 + match, saves=[save], results=[finished(1, match, "ann")]))
        match += 1
    except StoreError:
        refusals += 1
        size += 40_000 * (refusals % 2)
        limit(size)
print(match - 1)
store.close()
"""


def test_a_full_disk_loses_nothing_that_was_acknowledged(tmp_path):
    url = f"sqlite:///{tmp_path}/hall.db"
    acknowledged = int(subprocess.check_output([sys.executable, "-c", FILLER, url], cwd=ROOT))
    store = Numbered(url)
    (room,) = store.open()
    assert int(room.snapshot) == acknowledged > 10
    assert store.read(history.profile, "ann").games[0].wins == acknowledged
    store.close()
