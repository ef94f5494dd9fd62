"""The README's game works, and the manual's links lead somewhere."""

import re

import pytest

from playhall.cli import main
from playhall.cli.target import load_games
from playhall.testing import Table
from tests.support.docs import ROOT, blocks

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[!.]*/README.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readmes_game_plays_and_passes_the_check(tmp_path):
    (source,) = blocks("README.md", "python")
    file = tmp_path / "nim.py"
    file.write_text(source, encoding="utf-8")
    table = Table(*load_games(str(file)))
    for move in range(7):
        table.act(move % 2, "take", count=3)
    assert table.result.winners == [0]
    assert main(["check", str(file)]) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= set(
        links(ROOT / "README.md")
    )
