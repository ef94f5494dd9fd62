"""Why an Engine.IO request is turned away."""

import msgspec
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

UNKNOWN_TRANSPORT, UNKNOWN_SID, BAD_METHOD, BAD_REQUEST, FORBIDDEN, UNSUPPORTED_VERSION = range(6)
HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


class Denial(Exception):
    """An HTTP status, with the error code that the reference server would give."""

    def __init__(self, status: int, code: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.body = msgspec.json.encode({"code": code, "message": message})

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" or "websocket.http.response" in (scope.get("extensions") or ()):
            response = Response(self.body, self.status, HEADERS, "application/json")
            await response(scope, receive, send)
        else:
            await send({"type": "websocket.close"})
