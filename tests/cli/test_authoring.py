"""`playhall new`, `check`, `schema` and `export`."""

import json
import logging
import subprocess
import sys

import pytest

from playhall.cli import main
from playhall.cli.target import load_games
from playhall.testing.check import check
from tests.support.hall import seated
from tests.testing.diary import Diary


def run_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize("flags", [[], ["--realtime"]])
def test_a_new_game_passes_its_own_tests_and_the_check(tmp_path, flags):
    assert main(["new", str(tmp_path / "fresh"), *flags]) == 0
    assert "3 passed" in run_pytest(tmp_path / "fresh")
    [game] = load_games(str(tmp_path / "fresh" / "game.py"))
    assert (game.name, bool(game.tick_rate)) == ("fresh", bool(flags))
    assert check(game, matches=10, seconds=600).finding is None


@pytest.mark.parametrize(
    ("typed", "name", "kind"),
    [
        ("Café Wars ", "cafe-wars", "CafeWars"),
        ("SpaceRace", "space-race", "SpaceRace"),
        ("a/b/my_game", "my-game", "MyGame"),
        ("game", "game", "MyGame"),
        ("table", "table", "MyTable"),
        ("none", "none", "MyNone"),
    ],
)
def test_a_name_is_taken_as_it_is_typed(tmp_path, typed, name, kind):
    assert main(["new", str(tmp_path / typed)]) == 0
    [game] = load_games(str(tmp_path / typed.strip()))
    assert (game.name, game.__name__) == (name, kind)


@pytest.mark.parametrize("typed", ["2048", "象棋", "x" * 41])
def test_a_name_that_cannot_be_used_makes_nothing(tmp_path, capsys, typed):
    assert main(["new", str(tmp_path / typed)]) == 1
    assert "starts with a letter" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_late_ticks_are_logged_again_after_a_check(caplog):
    caplog.set_level("WARNING", "playhall.ticks")
    assert main(["check", "playhall.games", "--game", "rps", "--matches", "1"]) == 0
    assert logging.getLogger("playhall.ticks").isEnabledFor(logging.WARNING)


def test_new_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "page.js").write_text("mine")
    assert main(["new", str(tmp_path)]) == 1
    assert "page.js exists already" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_schema_prints_one_games_types(capsys):
    assert main(["schema", "playhall.games"]) == 1
    assert "Choose with --game: tictactoe, rps" in capsys.readouterr().err
    assert main(["schema", "playhall.games", "--game", " RPS"]) == 0
    throw = json.loads(capsys.readouterr().out)["$defs"]["Throw"]
    assert sorted(throw["properties"]["hand"]["enum"]) == ["paper", "rock", "scissors"]


@pytest.mark.virtual
async def test_an_exported_match_is_a_test_that_passes_and_can_be_played_on(
    halls, tmp_path, capsys
):
    async with halls() as hall:
        players = await seated(hall, "tictactoe", turn_seconds=7)
        for turn, cell in enumerate([0, 3, 1, 4, 2]):
            await players[turn % 2].act("place", cell=cell)
        store = ["playhall.games", "--store", f"sqlite:///{tmp_path / 'hall.db'}"]
        address = f"https://example.com/replays/{players[0].room['match']}?watch"
        assert main(["export", address, *store]) == 0
    exported = capsys.readouterr().out
    assert "Player 0" not in exported
    won = "    table.act(0, 'place', cell=2)\n    assert table.result.winners == [0]\n"
    late = "    table.advance(7)\n    assert table.result.winners == [1]\n"
    for name, more in {"plain": "", "won": won, "late": late}.items():
        (tmp_path / f"test_{name}.py").write_text(exported + more)
    assert "3 passed" in run_pytest(tmp_path)

    assert main(["export", address, *store, "--step", "6"]) == 1
    assert "the steps 0 to 5" in capsys.readouterr().err
    assert main(["export", "1-1", *store]) == 1
    assert "no replay" in capsys.readouterr().err


@pytest.mark.virtual
async def test_an_export_keeps_empty_seats_and_pending_timers(halls, tmp_path, capsys):
    async with halls(Diary) as hall:
        ann, bob = await seated(hall, "diary")
        await ann.do("start")
        await bob.act("remind", seconds=50)
        await ann.do("leave")
        await bob.act("remind", seconds=60)
        await bob.act("remind", seconds=70)
        match = bob.room["match"]
        await bob.do("leave")
    store = f"sqlite:///{tmp_path / 'hall.db'}"
    assert main(["export", match, "tests.testing.diary", "--store", store, "--step", "3"]) == 0
    more = "    table.advance(100)\n    return table\n"
    names = {}
    exec(capsys.readouterr().out + more, names)
    [table] = [test() for name, test in names.items() if name.startswith("test_")]
    assert list(table.players) == [1]
    assert table.view(1)[-2:] == ["after 50.0", "after 60.0"]


def test_a_tuples_items_are_spelled_out_for_generators(capsys):
    main(["schema", "playhall.games", "--game", "rps"])
    hands = json.loads(capsys.readouterr().out)["$defs"]["Round"]["properties"]["hands"]
    assert (hands["items"], hands["maxItems"]) == (hands["prefixItems"][0], 2)
