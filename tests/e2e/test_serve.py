"""`playhall serve` as its operator meets it."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from playhall.hall.settings import Settings
from tests.support.clients import Client
from tests.support.docs import ROOT
from tests.support.links import open_link
from tests.support.server import Server

OWN_HALL = """
from playhall.app import Playhall, Settings
from playhall.games import GAMES

hall = Playhall(GAMES, "sqlite:///own.db", Settings(message_bytes=1000, ping_interval=7))
"""


@pytest.fixture
def failure(tmp_path):
    def run(*arguments, **env):
        command = [sys.executable, "-m", "playhall", "serve", "--port", "0", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True, timeout=90
        )
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        return done.stderr

    return run


def test_a_taken_port_is_one_sentence(failure, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in failure("--port", port)
    assert not list(tmp_path.iterdir())


def test_a_broken_game_is_one_sentence_with_its_line(failure, tmp_path):
    (tmp_path / "game.py").write_text("import playhall\n\nSIZE = 1 / 0\n")
    assert re.search(r"ZeroDivisionError.*game\.py, line 3", failure("game.py"))


def test_an_unusable_store_is_one_sentence(failure, tmp_path, served):
    (tmp_path / "file").touch()
    assert "file/x.db" in failure("--store", "sqlite:///file/x.db")
    assert "sqlite:///PATH" in failure("--store", "mysql://x")
    assert "Another server" in failure("--store", f"sqlite:///{served.folder}/playhall.db")


def test_the_store_is_never_among_the_static_files(failure):
    assert "download the store" in failure("--static", ".")


def test_a_bad_option_is_one_sentence(failure):
    assert "PLAYHALL_GRACE: expected a number" in failure(PLAYHALL_GRACE="nan")
    assert "An origin looks like" in failure("--origin", "example.com")
    assert "no dialect 'klingon'" in failure("--dialect", "Klingon=0")


async def test_options_beat_the_environment_which_beats_the_targets_own_hall(tmp_path):
    (tmp_path / "app.py").write_text(OWN_HALL)
    env = {
        "PLAYHALL_TARGET": str(tmp_path),
        "PLAYHALL_PING_TIMEOUT": "1",
        "PLAYHALL_MESSAGE_BYTES": " 2000 ",
        "PLAYHALL_ORIGIN": "https://a.test, https://b.test",
    }
    with Server("--ping-timeout", 9, env=env) as server:
        async with open_link(server.url, headers={"Origin": "https://b.test"}) as link:
            limits = [link.opening[key] for key in ("pingInterval", "pingTimeout", "maxPayload")]
        assert limits == [7000, 9000, 2000]
        assert (server.folder / "own.db").exists()


async def test_it_serves_with_latency_and_static_files_until_ctrl_c(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with Server("--latency", 60, "--jitter", 20, "--static", tmp_path) as server:
        assert httpx.get(f"{server.url}/healthz").json() == {"ok": True, "problems": []}
        assert httpx.get(server.url).text == "mine"
        async with Client(server.url, {"name": "Ann"}, None) as ann:
            assert (await ann.call("create", {"game": "rps"}))["ok"]
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        assert "--host 0.0.0.0" in server.log
        assert "Traceback" not in server.log


def test_the_installed_wheel_serves_pages_outside_the_checkout(tmp_path):
    pytest.importorskip("hatchling", reason="Needs hatchling: pip install -e '.[dev]'.")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel]
    subprocess.run(install, check=True, capture_output=True)
    script = "import playhall.cli as c; print(c.__file__); c.main(['serve'])"
    with Server(command=["-c", script], env={"PYTHONPATH": str(site)}) as server:
        assert Path(server.log.splitlines()[0]).is_relative_to(site)
        pages = httpx.get(f"{server.url}/games/index.json").json()
        for path in ("", "r/ABCDEF", "sdk/playhall.js", pages["tictactoe"]["script"]):
            assert httpx.get(f"{server.url}/{path}").status_code == 200


def test_the_docs_give_every_option_and_default():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    usage = subprocess.check_output([sys.executable, "-m", "playhall", "serve", "-h"], text=True)
    for flag in re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE):
        assert f"| `{flag}" in page
    for name in Settings.__struct_fields__:
        assert f"| `--{name.replace('_', '-')}` | {getattr(Settings(), name)} |" in page
