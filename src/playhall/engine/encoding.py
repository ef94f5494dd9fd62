"""Views and events as JSON."""

import math
import re

import msgspec

_json = msgspec.json.Encoder().encode
_msgpack = msgspec.msgpack.Encoder().encode
# A MessagePack double with every exponent bit set. Other bytes can look the same.
_suspect = re.compile(rb"\xcb[\x7f\xff][\xf0-\xff]").search


def to_json(value: object) -> bytes:
    """Raises on NaN and Infinity, which msgspec would send as null without a word."""
    data = _json(value)
    # `find` takes half the time of `in`.
    if data.find(b"null") >= 0 and _suspect(_msgpack(value)):
        _check_finite(msgspec.to_builtins(value), "$")
    return data


def _check_finite(value: object, path: str) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} cannot be sent as JSON - at `{path}`")
    if isinstance(value, dict):
        for key, item in value.items():
            _check_finite(item, f"{path}.{key}")
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            _check_finite(item, f"{path}[{index}]")
