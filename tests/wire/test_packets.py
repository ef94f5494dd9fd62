import json
from contextlib import suppress

import pytest
import socketio.packet as stock
from hypothesis import given, settings
from hypothesis import strategies as st

from playhall.protocol.errors import Refusal
from playhall.protocol.message import Message
from playhall.wire import engineio, socketio
from playhall.wire.engineio import Malformed
from playhall.wire.socketio import Packet
from playhall.wire.websocket import unframe

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "packet"),
    [
        (b"40", Packet(0)),
        (b'40/admin,{"a":1}', Packet(0, "/admin", b"", b'{"a":1}')),
        (b"41/admin,", Packet(1, "/admin")),
        (b'4212["a/b,c"]', Packet(2, "/", b"12", b'["a/b,c"]')),
        (b'420["x"]', Packet(2, "/", b"0", b'["x"]')),
        (b'452-/n,7["x"]', Packet(5, "/n", b"7", b'["x"]', 2)),
    ],
)
def test_a_packet_is_read_and_written(text, packet):
    assert socketio.decode(text) == packet
    assert socketio.encode(packet) == text


@pytest.mark.parametrize("text", [b"4", b"4abc", b"47", b'45["x"]', b'4511-["x"]', b'45999-["x"]'])
def test_what_is_no_packet_is_malformed(text):
    with pytest.raises(Malformed):
        socketio.decode(text)


@pytest.mark.parametrize(
    "data", [b"", b"{}", b"[]", b"[null]", b'abc["x"]', b'["\\ud800"]', b'["x']
)
def test_an_event_needs_a_name(data):
    with pytest.raises(Malformed):
        socketio.event_name(data)


@seeded
@given(st.text(), st.lists(st.text() | st.integers(-99, 99)), st.none() | st.integers(0, 2**53))
def test_events_of_the_stock_encoder_are_understood(name, values, reply):
    text = stock.Packet(stock.EVENT, [name, *values], id=reply).encode()
    packet = socketio.decode(b"4" + text.encode())
    assert packet.reply == (b"" if reply is None else b"%d" % reply)
    assert socketio.event_name(packet.data) == name
    assert [json.loads(bytes(raw)) for raw in socketio.arguments(packet.data, 32)] == values


@seeded
@given(st.text('0123456789-/,[]{}"\\:eE.+aé ', max_size=24), st.sampled_from(["4", '42["a",']))
def test_any_text_is_read_or_turned_down_in_our_own_words(text, start):
    with suppress(Malformed, Refusal):
        packet = socketio.decode((start + text).encode())
        socketio.event_name(packet.data)
        socketio.arguments(packet.data, 4)


def test_a_message_is_framed_once():
    event, ack = Message(b"state", b'{"v":1}'), Message(b"", b'{"ok":true}', b"7")
    frames = socketio.message_frame(event) + socketio.message_frame(ack)
    assert [data for data, _ in unframe(frames)] == [b'42["state",{"v":1}]', b'437[{"ok":true}]']
    assert frames == event.frame + ack.frame


def test_a_payload_carries_text_and_binary():
    packets = [engineio.Packet("4é".encode()), engineio.Packet(b"\x01\x1e\xff", binary=True)]
    body = engineio.encode_payload(packets)
    assert body == "4é\x1ebAR7/".encode()
    assert list(engineio.decode_payload(body)) == packets


@pytest.mark.parametrize("body", [b"4\xff", b"b!!!", b"bA"])
def test_a_bad_payload_is_malformed(body):
    with pytest.raises(Malformed):
        list(engineio.decode_payload(body))
