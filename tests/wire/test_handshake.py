from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.server import ServerProtocol

from playhall.wire import handshake

LINES = {
    "start": (
        ["GET /a?b=c HTTP/1.1"],
        ["POST /a HTTP/1.1", "GET /a HTTP/1.0", "GET /a b HTTP/1.1"],
    ),
    "upgrade": (["Upgrade: websocket", "upgrade:WebSocket\t"], ["Upgrade: h2c", None]),
    "connection": (
        ["Connection: Upgrade", "CONNECTION: keep-alive, upgrade"],
        ["Connection: close", "Connection: upgraded", None],
    ),
    "version": (["Sec-WebSocket-Version: 13"], ["Sec-WebSocket-Version: 8", None]),
    "key": (
        ["Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==", "sec-websocket-key: " + "/+" * 11 + "=="],
        ["Sec-WebSocket-Key: c2hvcnQ=", "Sec-WebSocket-Key: " + "!" * 22 + "==", None],
    ),
    "other": (
        [None, "Cookie: a=é:1", "Sec-WebSocket-Extensions: permessage-deflate", "Empty:"],
        [
            "No colon",
            "Bad name: x",
            " folded: x",
            "A: b\nC: d",
            "Sec-WebSocket-Version: 13",
            "A: b\x1bc",
            "Content-Length: 1",
            "Transfer-Encoding: chunked",
        ],
    ),
}


@st.composite
def heads(draw):
    spoilt = draw(st.sampled_from([None, None, *LINES]))
    start, *rest = (draw(st.sampled_from(kinds[name == spoilt])) for name, kinds in LINES.items())
    lines = [start, "Host: here", *filter(None, draw(st.permutations(rest))), "", ""]
    return "\r\n".join(lines).encode("latin-1")


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(heads())
def test_a_handshake_is_judged_and_answered_as_websockets_would(head):
    protocol = ServerProtocol()
    protocol.receive_data(head)
    responses = [protocol.accept(request) for request in protocol.events_received()]
    upgrade = handshake.read(head)
    assert bool(upgrade) == ([response.status_code for response in responses] == [101])
    if upgrade:
        assert upgrade[:2] == ("/a", "b=c")
        del responses[0].headers["Date"]
        assert handshake.accept(upgrade) == responses[0].serialize()
        assert handshake.read(head[:-1]) is handshake.read(head + b"x") is None


def test_repeated_headers_are_joined():
    pairs = [("Cookie", "a=1"), ("cookie", "b=2"), ("Via", "x"), ("via", "y")]
    assert handshake.fold_headers(pairs) == {"cookie": "a=1; b=2", "via": "x, y"}
