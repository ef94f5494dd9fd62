"""How an operator is known: by a secret, sent as a bearer token, or by being on this machine."""

import hashlib
import hmac
import re

from starlette.requests import Request

from playhall.hall.allowance import Allowance
from playhall.protocol.errors import Refusal
from playhall.server.access import address_of, bearer_of, is_local_name

SHORTEST = 16
TRIES_A_MINUTE = 10


class Secret:
    """No browser adds this header by itself, so another site cannot act in an operator's name."""

    def __init__(self, text: str, purpose: str) -> None:
        if not re.fullmatch(rf"[ -~]{{{SHORTEST},}}", text.strip()):
            raise ValueError(
                f"The {purpose} secret needs at least {SHORTEST} characters, all plain ASCII. "
                "Make one with `openssl rand -hex 24`."
            )
        self._digest = _digest(text)
        self._failures = Allowance(
            TRIES_A_MINUTE, TRIES_A_MINUTE / 60, "Too many wrong secrets. Try again in a minute."
        )

    def check(self, request: Request) -> None:
        """Raises a Refusal. Past the limit the right secret does too, or guessing could go on."""
        if (given := bearer_of(request)) is None:
            raise Refusal("bad_token", "Send the secret as `Authorization: Bearer SECRET`.")
        address = address_of(request) or "loopback"
        self._failures.check(address)
        if not hmac.compare_digest(_digest(given), self._digest):
            self._failures.spend(address)
            raise Refusal("bad_token", "That is not the secret.")


def is_direct(request: Request) -> bool:
    """A bare `proxy_pass` in nginx adds no forwarding header, but gives itself away by HTTP/1.0."""
    proxied = "via" in request.headers or request.scope.get("http_version") == "1.0"
    local = is_local_name(request.headers.get("host", ""))
    return address_of(request) is None and local and not proxied


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.strip().encode()).digest()
