from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.clients import Client
from tests.support.links import open_link
from tests.support.server import Server

HERE = Path(__file__).parent


class Way(NamedTuple):
    """One transport to one server."""

    server: Server
    prefix: str
    transport: str

    @property
    def url(self):
        return self.server.url + self.prefix

    def link(self, headers=None):
        return open_link(self.url, self.transport, headers)

    def client(self, name="Ann"):
        path = f"{self.prefix}/socket.io"
        return Client(self.server.url, {"name": name}, self.transport, socketio_path=path)


@pytest.fixture(scope="session")
def toolbox():
    return HERE / "toolbox.py"


@pytest.fixture(scope="session")
def served(toolbox):
    with Server(toolbox, "--address-connections", 3) as server:
        yield server


@pytest.fixture(scope="session")
def mounted():
    with Server(command=[HERE / "mounted.py"]) as server:
        yield server


@pytest.fixture(
    params=["served-websocket", "served-polling", "mounted-websocket", "mounted-polling"]
)
def way(request):
    kind, transport = request.param.split("-")
    server = request.getfixturevalue(kind)
    before = len(server.log)
    with server.capped():
        yield Way(server, "/games" if kind == "mounted" else "", transport)
    logged = server.log[before:]
    assert "Traceback" not in logged or "Bug in toolbox" in logged, logged
