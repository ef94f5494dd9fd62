import shlex

import pytest

from playhall.cli import main
from playhall.store import history, players, replays, sanctions
from playhall.store.batch import Flag
from tests.support.docs import blocks
from tests.support.stores import Numbered, finished, guest, postgres, url  # noqa: F401


@pytest.fixture
def served(url, monkeypatch):  # noqa: F811
    """A running server's store, with folded and unfolded matches."""
    store = Numbered(url, lease_seconds=600)
    store.open()
    store.put(guests=[guest("a1", "Zoë"), guest("b2", "Sam"), guest("c3", "Sam")])
    store.put(guests=[guest(f"p{n}") for n in range(600)])
    store.write(players.register, "a1", "Zoë", "zoe", "hash")
    store.put_rooms(1)
    for match in (1, 2):
        store.checkpoint()
        store.put(
            saves=[(1, match, None, b"%d" % match)],
            results=[finished(1, match, "a1", "b2", ranked=True)],
            flags=[Flag("b2", "duel", "\x1b[2Jtoo fast")],
        )
    monkeypatch.setenv("PLAYHALL_STORE", url)
    yield store
    store.close()


@pytest.fixture
def playhall(capsys):
    def playhall(*words, status=0):
        assert main(list(map(str, words))) == status
        return "".join(capsys.readouterr())

    return playhall


def plays_on(address):
    store = Numbered(address)
    assert [room.snapshot for room in store.open()] == [b"2"]
    store.put(saves=[(1, 3, None, b"3")], results=[finished(1, 3, "a1", "b2")])
    store.checkpoint()
    assert store.count("players") == 603
    assert store.read(history.profile, "a1").games[0].wins == 3
    assert store.read(replays.load, "1-1", 30).snapshots == [b"1"]
    store.close()


def test_an_operator_lists_clears_mutes_and_bans_beside_a_running_server(served, playhall):
    flagged = playhall("players", "list", "--flagged")
    assert "too fast" in flagged and "\x1b" not in flagged and "c3" not in flagged
    assert "no longer flagged" in playhall("players", "clear", "b2")
    assert playhall("players", "list", "--flagged") == "No players.\n"
    assert "muted until" in playhall("players", "mute", "--for", "2h", " ZOE ")
    playhall("players", "ban", "c3", "--reason", "spam")
    assert "banned (spam)" in playhall("players", "list", "Sam")
    playhall("players", "unmute", "zoë")
    assert [(s.player, s.kind) for s in served.read(sanctions.of, ["a1", "b2", "c3"])] == [
        ("c3", "ban")
    ]
    assert "Several players" in playhall("players", "ban", "Sam", status=1)
    assert "no player" in playhall("players", "ban", "nobody", status=1)
    assert len(playhall("players", "list", "--limit", 7).splitlines()) == 8


def test_a_name_and_a_reason_keep_their_joiners(served, playhall):
    name, reason = "علی\u200cرضا", "بی\u200cادبی"
    served.put(guests=[guest("d4", name)])
    assert name in playhall("players", "ban", name, "--reason", reason)
    assert [sanction.reason for sanction in served.read(sanctions.of, ["d4"])] == [reason]


def test_a_backup_of_a_running_store_is_one_file_that_can_be_served(served, playhall, tmp_path):
    file = tmp_path / "backups/monday.db"
    assert "cannot be written" in playhall("backup", file, status=1)
    file.parent.mkdir()
    assert "603 players and 1 live rooms" in playhall("backup", file)
    assert list(file.parent.iterdir()) == [file]
    assert "exists already" in playhall("backup", file, status=1)
    plays_on(f"sqlite:///{file}")


def test_a_stopped_store_is_copied_into_an_empty_one(served, playhall, url, postgres):  # noqa: F811
    target = postgres.database()
    assert "stop it first" in playhall("copy", url, target, status=1)
    served.close()
    playhall("copy", url, target)
    assert "not empty" in playhall("copy", url, target, status=1)
    plays_on(target)


@pytest.mark.parametrize("page", ["docs/players.md", "docs/storage.md"])
def test_the_commands_in_the_docs_run(playhall, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLAYHALL_STORE", raising=False)
    store = Numbered("sqlite:///playhall.db")
    store.open()
    store.put(guests=[guest("a1", "Zoë")])
    for line in "".join(blocks(page, "sh")).splitlines():
        assert playhall(*shlex.split(line)[1:])
    store.close()


@pytest.mark.parametrize("words", [["players", "list"], ["backup", "out.db"]])
def test_a_missing_store_is_not_made(playhall, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLAYHALL_STORE", raising=False)
    assert "There is no store" in playhall(*words, status=1)
    assert list(tmp_path.iterdir()) == []
