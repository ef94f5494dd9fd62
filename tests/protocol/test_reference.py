"""The protocol reference is whole and true."""

import re
from typing import get_args

import pytest
from websockets.sync.client import connect

from playhall.protocol.errors import Code
from playhall.protocol.events import EVENTS, Room
from playhall.protocol.requests import REQUESTS
from tests.support.docs import ROOT, blocks
from tests.support.server import Server

PAGE = "docs/protocol.md"


def section(title):
    return (ROOT / PAGE).read_text(encoding="utf-8").split(f"# {title}\n")[1].split("\n#")[0]


def row(title, name):
    return re.search(rf"^\| `{name}` \|(.*?)\|", section(title), re.MULTILINE)[1]


@pytest.mark.parametrize("name", REQUESTS)
def test_each_request_is_listed_with_its_fields(name):
    assert tuple(re.findall(r"\w+", row("Requests", name))) == REQUESTS[name].__struct_fields__


@pytest.mark.parametrize("name", EVENTS)
def test_each_event_is_listed_with_its_fields(name):
    text = section("The room") if EVENTS[name] is Room else row("Events", name)
    assert set(EVENTS[name].__struct_encode_fields__) <= set(re.findall(r"\w+", text))


def test_each_error_is_listed():
    assert set(re.findall(r"`(\w+)`", section("Errors"))) == set(get_args(Code))


def test_the_exchange_over_a_bare_websocket_happens_as_shown():
    (exchange,) = blocks(PAGE, "text")
    with Server() as server:
        url = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
        with connect(url, proxy=None) as socket:
            for line in exchange.splitlines():
                if line.startswith(">"):
                    socket.send(line[2:])
                else:
                    assert socket.recv(60).startswith(line[2:])
