"""The manual's commands turn the tutorial's game into types for a client."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.docs import ROOT, blocks

MODULES = Path(__file__).with_name("node_modules")
SCHEMA, TYPESCRIPT, CSHARP = blocks("docs/protocol.md", "sh")


def run(line, folder):
    # Offline, npx takes the generators that are installed here, or fails.
    env = {**os.environ, "npm_config_offline": "true"}
    return subprocess.run(line, shell=True, cwd=folder, env=env, capture_output=True, text=True)


def succeed(line, folder):
    done = run(line, folder)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def folder(tmp_path):
    if not MODULES.exists():
        pytest.skip("The type generators are missing. Run `npm install` in tests/docs.")
    shutil.copytree(ROOT / "examples/eights", tmp_path, dirs_exist_ok=True)
    shutil.copy(MODULES.with_name("package.json"), tmp_path)
    (tmp_path / "node_modules").symlink_to(MODULES)
    succeed(f"{shlex.quote(sys.executable)} -m {SCHEMA}", tmp_path)
    return tmp_path


def test_typescript_accepts_the_example_and_refuses_a_wrong_argument(folder):
    succeed(TYPESCRIPT, folder)
    (example,) = blocks("docs/protocol.md", "ts")
    check = "npx tsc --strict --noEmit client.ts"
    (folder / "client.ts").write_text(example)
    succeed(check, folder)
    (folder / "client.ts").write_text(example.replace("view.hand[0]", "view.turn"))
    assert "not assignable to type 'Card'" in run(check, folder).stdout


def test_the_csharp_has_what_the_manual_reads_a_view_with(folder):
    succeed(CSHARP, folder)
    source = (folder / "Game.cs").read_text()
    assert "class View" in source
    assert "class Converter" in source
    assert "JsonSerializerSettings Settings" in source
