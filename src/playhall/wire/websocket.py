"""WebSocket frames: a fast lane for whole data frames, and websockets for everything else."""

from collections.abc import Callable, Iterator
from typing import Protocol

from msgspec import Struct
from websockets.exceptions import PayloadTooBig
from websockets.frames import (  # type: ignore[attr-defined]
    Close,
    CloseCode,
    Frame,
    Opcode,
    apply_mask,
)
from websockets.protocol import State
from websockets.server import ServerProtocol

from playhall.wire.engineio import Packet

_TEXT, _BINARY, _MASKED = 0x81, 0x82, 0x80
_FRAGMENTS_PER_CHARGE = 16


def text_frame(text: bytes) -> bytes:
    size = len(text)
    return (_TEXT_HEADS[size] if size < 1024 else _head(_TEXT, size)) + text


def binary_frame(data: bytes) -> bytes:
    return _head(_BINARY, len(data)) + data


def close_frame(code: int, reason: str) -> bytes:
    return Frame(Opcode.CLOSE, Close(code, fit_reason(reason)).serialize()).serialize(mask=False)


def fit_reason(reason: str) -> str:
    return reason.encode()[:123].decode(errors="ignore")


def unframe(frames: bytes) -> Iterator[Packet]:
    """The packets in our own frames, for a transport that does not carry frames as they are."""
    at = 0
    while at < len(frames):
        start, size = _measure(frames, at)
        yield Packet(frames[start : start + size], frames[at] == _BINARY)
        at = start + size


def _head(first: int, size: int) -> bytes:
    if size < 126:
        return bytes((first, size))
    if size < 65536:
        return (first << 24 | 126 << 16 | size).to_bytes(4)
    return bytes((first, 127)) + size.to_bytes(8)


_TEXT_HEADS = tuple(_head(_TEXT, size) for size in range(1024))


def _measure(data: bytes, at: int) -> tuple[int, int]:
    """Where the length of the frame at `at` ends, and that length, unless it ends past `data`."""
    size = data[at + 1] & 127 if at + 1 < len(data) else 0
    if size < 126:
        return at + 2, size
    end = at + (4 if size == 126 else 10)
    return end, int.from_bytes(data[at + 2 : end])


class Receiver(Protocol):
    def receive(self, text: bytes, /) -> None:
        """A text message, which is valid UTF-8."""

    def receive_binary(self, data: bytes, /) -> None: ...

    def charge(self) -> bool:
        """Frames that are no message have cost as much as one. Says whether that was allowed."""

    def oversized(self) -> None:
        """A message is over the limit. Nothing follows."""


class _Fragments(Struct, gc=False):
    """A message so far. Its frames are not kept: each would weigh far more than it carries."""

    binary: bool
    data: bytearray
    count: int = 0


class FrameReader:
    """Turns what a client sends after the handshake into messages.

    websockets is slow to parse a frame and large for each connection. So its parser is made on
    first need, and given only the frames that are not a whole message within one read.
    """

    __slots__ = ("_clear", "_fragments", "_head", "_limit", "_owed", "_slow", "ended", "receiver")

    receiver: Receiver
    write: Callable[[bytes], None]

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._head = b""
        """The start of a frame whose length has not arrived."""
        self._owed = 0
        """How much of the current frame websockets has yet to get."""
        self._fragments: _Fragments | None = None
        self._clear = True
        """The next byte starts a message."""
        self._slow: ServerProtocol | None = None
        self.ended = False

    def end(self, farewell: bytes) -> None:
        """Stops reading. A subclass sends `farewell`, a close frame, and hangs up."""
        self.ended = True
        self._clear = False
        if self._slow is not None:
            # The parser is a reference cycle, and would keep half a message until it is collected.
            self._slow.receive_eof()

    def feed(self, data: bytes) -> None:
        size = len(data) - 6
        if self._clear and 0 < size < 126 and data[0] == _TEXT and data[1] == size + _MASKED:
            text = apply_mask(data[6:], data[2:6])
            if text.isascii():
                self.receiver.receive(text)
                return
        self._split(self._head + data)

    def _split(self, data: bytes) -> None:
        at = 0
        while at < len(data) and not self.ended:
            if not self._owed:
                mask, size = _measure(data, at)
                if mask > len(data):
                    break
                masked = data[at + 1] & _MASKED
                end = mask + size + (4 if masked else 0)
                whole = data[at] in (_TEXT, _BINARY) and end <= len(data) and not self._fragments
                if whole and masked and size <= self._limit:
                    payload = apply_mask(data[mask + 4 : end], data[mask : mask + 4])
                    self._message(payload, data[at] == _BINARY)
                    at = end
                    continue
                self._owed = end - at
            piece = data[at : at + self._owed]
            at += len(piece)
            self._owed -= len(piece)
            self._parse(piece)
        self._head = b"" if self.ended else data[at:]
        self._clear = not (self.ended or self._head or self._owed or self._fragments)

    def _parse(self, piece: bytes) -> None:
        """Gives websockets a piece of one frame."""
        if self._slow is None:
            self._slow = ServerProtocol(state=State.OPEN, max_size=self._limit)
        self._slow.receive_data(piece)
        answer = b"".join(self._slow.data_to_send())
        if isinstance(self._slow.parser_exc, PayloadTooBig):
            self.receiver.oversized()
        if self._slow.state is not State.OPEN:
            self.end(answer)
            return
        for frame in self._slow.events_received():
            assert isinstance(frame, Frame)
            if frame.opcode not in (Opcode.PING, Opcode.PONG):
                self._fragment(frame)
            elif self.receiver.charge() and answer:
                self.write(answer)

    def _fragment(self, frame: Frame) -> None:
        fragments = self._fragments or _Fragments(frame.opcode is Opcode.BINARY, bytearray())
        fragments.data += frame.data
        fragments.count += 1
        self._fragments = None if frame.fin else fragments
        if frame.fin:
            self._message(bytes(fragments.data), fragments.binary)
        elif not frame.data and fragments.count > 1:
            # Empty fragments never reach the size limit, so each costs as a message does.
            fragments.count -= 1
            self.receiver.charge()
        elif fragments.count % _FRAGMENTS_PER_CHARGE == 0:
            self.receiver.charge()

    def _message(self, payload: bytes, binary: bool) -> None:
        if binary:
            self.receiver.receive_binary(payload)
            return
        try:
            payload.decode()
        except UnicodeDecodeError:
            self.end(close_frame(CloseCode.INVALID_DATA, "Text must be UTF-8."))
        else:
            self.receiver.receive(payload)
