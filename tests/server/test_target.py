import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from playhall.cli import process
from playhall.cli.failure import Failure
from playhall.cli.target import load_games

GAME = """
from playhall import Game

class Solo(Game):
    name = {name}
    seats = 1

    def view(self, seat) -> int:
        return 0
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Other tests have loaded a game.py of their own.
    kept = [entry for entry in sys.path if not Path(entry, "game.py").exists()]
    monkeypatch.setattr(sys, "path", kept)
    monkeypatch.delitem(sys.modules, "game", raising=False)
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def names(target):
    return [game.name for game in load_games(target)]


def test_no_target_means_the_built_in_games():
    assert {"tictactoe", "rps"} <= set(names(None))


@pytest.mark.parametrize(
    "target", ["my jeu é/game.py", "my jeu é", "my jeu é/", "kit.rules", "kit"]
)
def test_a_target_is_a_file_a_folder_or_a_module_and_imports_its_neighbours(tmp_path, target):
    files = {
        "my jeu é/game.py": "from neighbour import NAME\n" + GAME.format(name="NAME"),
        "my jeu é/neighbour.py": "NAME = 'solo'",
        "kit/__init__.py": "from .rules import Solo",
        "kit/rules.py": GAME.format(name="'solo'"),
    }
    write(tmp_path, files)
    assert names(target) == ["solo"]


def test_a_file_in_a_package_may_import_relatively(tmp_path):
    rules = "from . import NAME\n" + GAME.format(name="NAME")
    write(tmp_path, {"box/__init__.py": "NAME = 'boxed'", "box/rules.py": rules})
    assert names("box/rules.py") == ["boxed"]


def test_a_file_is_read_afresh_and_replaces_no_other_module(tmp_path):
    for name in ("one", "two"):
        write(tmp_path, {"socket.py": GAME.format(name=repr(name))})
        assert names("socket.py") == [name]
    assert sys.modules["socket"] is socket


def test_a_game_that_is_only_extended_is_not_served(tmp_path):
    text = "from base import Solo\nclass Mine(Solo):\n    name = 'mine'"
    write(tmp_path, {"base.py": GAME.format(name="'solo'"), "game.py": text})
    assert names("game.py") == ["mine"]


@pytest.mark.parametrize(
    ("target", "text", "words"),
    [
        ("missing.py", "", "no file or folder missing.py"),
        ("missing.module", "", "no file, folder or module missing.module"),
        ("game.py", "", "no game in game.py"),
        ("game.py", "\ndef broken(:", r"SyntaxError.*game\.py, line 2"),
        ("game", "import not_installed", r"No module named 'not_installed'.*game\.py, line 1"),
        ("game.py", GAME.replace("name = {name}", ""), "Solo needs a name"),
        ("game.py", GAME.format(name="'a'") + "class B(Solo):\n    name = 'a'", "Two games"),
    ],
)
def test_what_cannot_be_loaded_is_explained(tmp_path, target, text, words):
    write(tmp_path, {"game.py": text})
    with pytest.raises(Failure, match=words) as failure:
        load_games(target)
    assert "target.py" not in str(failure.value)


@pytest.mark.parametrize(
    ("bound", "shared"), [("0.0.0.0", "192.168.1.5"), ("10.0.0.7", "10.0.0.7"), ("::1", None)]
)
def test_the_address_to_share_is_printed_when_there_is_one(monkeypatch, bound, shared):
    monkeypatch.setattr(process, "_network_addresses", lambda: ["192.168.1.5"])
    door = process.Door("", None, SimpleNamespace(getsockname=lambda: (bound, 8000)))
    last = process.greeting([door])[-1]
    assert last.endswith(f"share http://{shared}:8000") if shared else "Only this machine" in last
