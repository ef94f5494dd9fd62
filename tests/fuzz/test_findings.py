import pytest

from fuzz.frames import REQUEST
from playhall.wire import handshake
from tests.engine.test_deltas import Stage


@pytest.mark.parametrize(
    "line", [b"A: b\x1bc", b"Content-Length: 1", b"Transfer-Encoding: chunked"]
)
def test_a_handshake_has_no_control_bytes_and_no_body(line):
    assert handshake.read(REQUEST[:-2] + b"Content-Length: 0\r\n\r\n")
    assert handshake.read(REQUEST[:-2] + line + b"\r\n\r\n") is None


def test_a_float_follows_an_integer_that_is_too_large_to_subtract():
    views = [{"m": 2**53 + 1}, {"m": float(2**53)}]
    stage = Stage(lambda seat: views[0])
    client = stage.join(0)
    stage.update()
    views.pop(0)
    stage.update()
    assert client.updates[-1].view == {"m": 2**53}
