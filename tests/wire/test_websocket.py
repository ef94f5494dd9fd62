import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from websockets.client import ClientProtocol
from websockets.frames import Close, Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.uri import parse_uri

from playhall.wire.websocket import FrameReader, binary_frame, close_frame, text_frame, unframe

LIMIT = 300
# Finishes any frame that a stream leaves open, so that neither reader is left undecided.
PADDING = bytes(LIMIT + 20)


class Reader(FrameReader):
    def __init__(self, limit=LIMIT):
        super().__init__(limit)
        self.receiver = self
        self.seen = []
        self.charges = 0
        self.too_large = False

    def receive(self, text):
        self.seen.append(("text", text))

    def receive_binary(self, data):
        self.seen.append(("binary", data))

    def write(self, frames):
        self.seen.append(("wrote", frames))

    def charge(self):
        self.charges += 1
        return True

    def oversized(self):
        self.too_large = True

    def end(self, farewell):
        super().end(farewell)
        self.seen.append(("closed", Close.parse(farewell[2:]).code))


def reference(stream):
    """What websockets alone makes of a stream."""
    protocol = ServerProtocol(state=State.OPEN, max_size=LIMIT)
    protocol.receive_data(stream)
    pongs = iter(protocol.data_to_send())
    seen, parts = [], []
    for each in protocol.events_received():
        if each.opcode is Opcode.PING:
            seen.append(("wrote", next(pongs)))
        elif each.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
            parts.append(each)
            if each.fin:
                data = b"".join(part.data for part in parts)
                kind, parts = parts[0].opcode.name.lower(), []
                if kind == "text" and data.decode(errors="ignore").encode() != data:
                    return [*seen, ("closed", 1007)]
                seen.append((kind, data))
    return [*seen, ("closed", protocol.close_sent.code)] if protocol.close_sent else seen


def frame(first, payload, mask=b"\x13\x37\xc0\xde", width=0):
    """`width` forces a longer spelling of the length than is needed."""
    size, flag = len(payload), 0x80 if mask else 0
    if width == 8 or size > 65535:
        length = bytes([flag | 127]) + size.to_bytes(8)
    elif width == 2 or size > 125:
        length = bytes([flag | 126]) + size.to_bytes(2)
    else:
        length = bytes([flag | size])
    if mask:
        payload = bytes(byte ^ mask[at % 4] for at, byte in enumerate(payload))
    return bytes([first]) + length + mask + payload


masks = st.binary(min_size=4, max_size=4)
texts = st.text(max_size=20).map(str.encode) | st.sampled_from(
    [b"x" * size for size in (1, 124, 125, 126, 127, LIMIT)]
)
pings = st.builds(frame, st.sampled_from([0x89, 0x8A]), st.binary(max_size=8), masks)


@st.composite
def fragmented(draw):
    text = draw(texts)
    a, b = sorted(draw(st.integers(0, len(text))) for _ in "ab")
    between = draw(st.just(b"") | pings)
    return frame(0x01, text[:a]) + between + frame(0x00, text[a:b]) + frame(0x80, text[b:])


sound = st.one_of(
    st.builds(frame, st.sampled_from([0x81, 0x81, 0x82]), texts, masks), pings, fragmented()
)
odd = st.binary(max_size=12) | st.builds(
    frame,
    st.sampled_from([0x00, 0x01, 0x02, 0x09, 0x80, 0x81, 0x81, 0x82, 0x83, 0x88, 0x89, 0xC1]),
    texts | st.binary(max_size=6) | st.just(b"y" * (LIMIT + 1)) | st.just(b"\x03\xe8bye"),
    masks | st.just(b""),
    st.sampled_from([0, 0, 2, 8]),
)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(
    st.lists(st.one_of(sound, sound, sound, odd), max_size=8),
    st.lists(st.integers(0, 600), max_size=8),
    st.sampled_from(["frames", "anywhere", "both", "bytes"]),
)
@example([frame(0x01, b"a"), frame(0x81, b"b")], [], "frames")
@example([frame(0x82, frame(0x81, b"inner"), mask=bytes(4))], [6], "both")
@example([b"\x81", frame(0x81, b"b")], [], "frames")
@example([frame(0x88, b""), frame(0x81, b"late")], [], "frames")
@example([frame(0x81, b"\xff")], [], "frames")
def test_the_fast_lane_agrees_with_websockets_on_any_stream_however_it_is_cut(parts, cuts, how):
    stream = b"".join(parts) + PADDING
    edges = [len(b"".join(parts[: count + 1])) for count in range(len(parts))]
    chosen = {"frames": edges, "anywhere": cuts, "both": edges + cuts, "bytes": range(len(stream))}
    points = sorted({0, len(stream), *(at for at in chosen[how] if at < len(stream))})
    reader = Reader()
    for start, end in pairwise(points):
        reader.feed(stream[start:end])
    assert reader.seen == reference(stream)


def test_fragments_add_up_to_the_limit():
    reader = Reader()
    reader.feed(frame(0x01, b"x" * 200) + frame(0x80, b"x" * 100))
    assert (reader.seen, reader.too_large) == ([("text", b"x" * 300)], False)
    reader.feed(frame(0x01, b"x" * 200) + frame(0x80, b"x" * 101))
    assert (reader.seen[1:], reader.too_large) == ([("closed", 1009)], True)


def test_a_huge_frame_is_refused_by_its_head_alone():
    reader = Reader()
    reader.feed(b"\x81\xff" + (2**62).to_bytes(8))
    assert reader.too_large


def test_half_a_message_is_let_go_at_the_end():
    tracemalloc.start()
    try:
        reader = Reader(65536)
        reader.feed(frame(0x81, b"x" * 60_000)[:-1])
        held, _ = tracemalloc.get_traced_memory()
        reader.end(close_frame(1000, ""))
        assert held - tracemalloc.get_traced_memory()[0] > 50_000
    finally:
        tracemalloc.stop()


def test_frames_that_are_no_message_are_charged():
    reader = Reader()
    reader.feed(frame(0x89, b"") * 3 + frame(0x8A, b"") * 2)
    assert reader.charges == 5
    reader.feed(frame(0x01, b"") + frame(0x00, b"") * 100)
    assert reader.charges == 105
    reader.feed(frame(0x00, b"x") * 160)
    assert reader.charges == 115


@pytest.mark.parametrize("size", [0, 125, 126, 65535, 65536])
def test_our_frames_are_read_by_websockets_and_by_unframe(size):
    frames = text_frame(b"t" * size) + binary_frame(b"\xff" * size)
    client = ClientProtocol(parse_uri("ws://localhost"), state=State.OPEN)
    client.receive_data(frames)
    expected = [(b"t" * size, False), (b"\xff" * size, True)]
    assert [(f.data, f.opcode is Opcode.BINARY) for f in client.events_received()] == expected
    assert list(unframe(frames)) == expected


def test_a_long_close_reason_is_cut_between_characters():
    assert Close.parse(close_frame(1008, "é" * 100)[2:]).reason == "é" * 61
