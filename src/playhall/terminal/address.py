"""A server's address, or a room's link, as someone typed or pasted it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Address:
    server: str
    code: str | None

    @classmethod
    def parse(cls, typed: str) -> "Address":
        typed = typed.strip()
        try:
            parts = urlsplit(typed if "://" in typed else f"http://{typed}")
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ValueError(f"{typed!r} is no address. Try one like http://127.0.0.1:8000.")
        path = parts.path.rstrip("/")
        room = re.fullmatch(r"(.*)/r/([^/]+)", path, re.IGNORECASE)
        prefix, code = room.groups() if room else (path, None)
        return cls(f"{parts.scheme}://{parts.netloc.lower()}{prefix}", code)
