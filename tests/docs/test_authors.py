"""The tutorial, the how-tos and the references for authors, run as they are written."""

import ast
import inspect
import re
import subprocess
import sys
from types import ModuleType

import pytest
from playwright.sync_api import expect

from playhall import Context, Game
from playhall.cli import main
from playhall.testing import Table
from playhall.testing.check import check
from tests.support.browser import chromium
from tests.support.docs import ROOT, blocks
from tests.support.server import Server

*RULES, TESTS, PAGE = blocks("docs/tutorial.md", "python")


def run(source, monkeypatch):
    module = ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    exec(source, vars(module))
    return vars(module)


def definitions(source):
    """Each top-level definition and each member of the game; of two with one name, the later."""
    *rest, game = (node for node in ast.parse(source).body if not isinstance(node, ast.Expr))
    return {getattr(node, "name", ast.dump(node)): ast.dump(node) for node in rest + game.body}


@pytest.fixture
def folder(tmp_path):
    main(["new", str(tmp_path / "eights")])
    files = {
        "game.py": "\n".join([*RULES, PAGE]),
        "test_game.py": TESTS,
        "page.js": blocks("docs/tutorial.md", "js")[0],
    }
    for name, text in files.items():
        (tmp_path / "eights" / name).write_text(text, encoding="utf-8")
    return tmp_path / "eights"


@pytest.mark.parametrize("steps", range(1, len(RULES) + 1))
def test_the_tutorials_game_can_be_played_after_each_step(steps, monkeypatch):
    table = Table(run("\n".join(RULES[:steps]), monkeypatch)["Eights"])
    if steps > 1:
        table.act(0, "draw")
    table.advance(30)
    assert table.view(0).turn == min(steps - 1, 2)


def test_the_tutorial_ends_at_the_example():
    example = (ROOT / "examples/eights/game.py").read_text(encoding="utf-8")
    assert definitions("\n".join([*RULES, PAGE])) == definitions(example)


def test_the_tutorials_tests_pass_and_its_leak_is_reported_as_shown(folder, capsys):
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True)
    assert b"3 passed" in done.stdout
    game = folder / "game.py"
    game.write_text(game.read_text().replace("top=self.pile[-1]", "top=self.deck[-1]"))
    capsys.readouterr()
    assert main(["check", str(game), "--seconds", "600"]) == 1
    assert capsys.readouterr().out.startswith(blocks("docs/tutorial.md", "text")[0])


@pytest.mark.parametrize("whose", ["tutorial", "example"])
def test_a_card_is_drawn_on_the_page(folder, whose):
    target = folder if whose == "tutorial" else ROOT / "examples/eights"
    with Server(target, command=("-m", "playhall", "dev")) as server, chromium() as browser:
        page = browser.open(f"{server.url}/playground")
        first = page.get_by_role("region", name="Seat 0").frame_locator("iframe")
        first.get_by_role("button", name="Draw").click()
        expect(first.get_by_text("Player 2 is to play.")).to_be_visible()
        expect(first.get_by_role("button")).to_have_count(7)


@pytest.mark.parametrize("page", ["games", "how-to", "testing"])
def test_a_pages_tests_pass_and_so_do_its_games(page, monkeypatch):
    names = run("\n".join(blocks(f"docs/{page}.md", "python")), monkeypatch)
    tests = [value for name, value in names.items() if name.startswith("test_")]
    own = [value for value in names.values() if getattr(value, "__module__", "") == "manual"]
    games = [kind for kind in own if isinstance(kind, type(Game)) and kind.version == 1]
    assert tests or games
    for test in tests:
        test()
    for game in games:
        assert check(game, matches=15, seconds=600).finding is None


@pytest.mark.parametrize(
    ("page", "kind"), [("games", Game), ("games", Context), ("testing", Table)]
)
def test_the_reference_has_every_public_member(page, kind):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    members = {name for name in (*vars(kind), *inspect.get_annotations(kind)) if name[0] != "_"}
    assert members - set(re.findall(r"`(\w+)[`(]", text)) == set()
