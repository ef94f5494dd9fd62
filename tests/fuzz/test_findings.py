import pytest

from fuzz.frames import REQUEST
from playhall.wire import handshake


@pytest.mark.parametrize(
    "line", [b"A: b\x1bc", b"Content-Length: 1", b"Transfer-Encoding: chunked"]
)
def test_a_handshake_has_no_control_bytes_and_no_body(line):
    assert handshake.read(REQUEST[:-2] + b"Content-Length: 0\r\n\r\n")
    assert handshake.read(REQUEST[:-2] + line + b"\r\n\r\n") is None
