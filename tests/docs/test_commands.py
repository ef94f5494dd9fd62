"""The commands, options and source files that the manual names exist."""

import re
import shlex
from argparse import ArgumentParser
from importlib import import_module

import pytest

from playhall.cli import COMMANDS
from tests.support.docs import ROOT, blocks

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
SOURCE = ROOT / "src/playhall"
LINES = [
    line
    for page in PAGES
    for line in "".join(blocks(page, "sh")).splitlines()
    if line.startswith("playhall ") and "[" not in line
]
OF_OTHER_PROGRAMS = {
    "docs/architecture.md": {"--connections", "--minutes"},
    "docs/embedding.md": {
        "--ws-max-size",
        "--timeout-keep-alive",
        "--timeout-graceful-shutdown",
        "--no-access-log",
    },
    "docs/protocol.md": {"--framework", "--csharp-version"},
}


def parser_of(command):
    parser = ArgumentParser(allow_abbrev=False)
    import_module(f"playhall.cli.{command}").add_arguments(parser)
    return parser


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("line", LINES)
def test_a_command_is_understood(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "public").mkdir()
    _, command, *words = shlex.split(line.partition(" > ")[0], comments=True)
    assert parser_of(command).parse_known_args(words)[1] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_options_that_a_page_names_exist(page):
    usage = "".join(parser_of(command).format_help() for command in COMMANDS)
    # `--for` belongs to a command within `players`, and `--address-` stands for a family.
    known = {*re.findall(r"--[a-z-]+", usage), "--for", "--address-"}
    named = set(re.findall(r"[`\[](--[a-z-]+)", text_of(page)))
    css = set(re.findall(r"^ +(--[a-z-]+):", text_of("src/playhall/web/site/site.css"), re.M))
    assert named - known - css == OF_OTHER_PROGRAMS.get(page, set())


def test_every_command_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    assert [command for command in COMMANDS if f"playhall {command}" not in manual] == []


def test_the_architecture_names_every_package_and_no_file_that_is_gone():
    names = set(re.findall(r"`([\w/.]+)`", text_of("docs/architecture.md")))
    packages = {file.parent.name for file in SOURCE.glob("*/**/__init__.py")}
    assert packages - {part for name in names for part in name.split("/")} == set()
    paths = [name for name in names if "/" in name.rstrip("/")]
    assert [
        path for path in paths if not ((SOURCE / path).exists() or (ROOT / path).exists())
    ] == []
