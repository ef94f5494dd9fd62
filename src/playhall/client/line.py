"""One Socket.IO connection, from its welcome to its end. It never reconnects."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import socketio

from playhall.protocol.errors import Refusal

CONNECT_SECONDS = 15
CLOSE_SECONDS = 2
LOST = "The connection to the server is lost."


class Disconnected(ConnectionError):
    """There is no server, or the link ended before the answer came."""


async def _whole(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """Makes a poll that breaks off fail as a request, which python-socketio takes for a lost link.

    It would die of a body that ends early, and aiohttp would repeat a poll whose packets are lost.
    """
    if request.url.query.get("transport") != "polling":
        return await send(request)
    try:
        response = await send(request)
        await response.read()
    except aiohttp.ClientError as error:
        raise aiohttp.ClientConnectionError(LOST) from error
    return response


class Line:
    def __init__(self, on_event: Callable[[str, Any], None]) -> None:
        self._on_event = on_event
        self._session = aiohttp.ClientSession(
            cookie_jar=aiohttp.CookieJar(unsafe=True), middlewares=[_whole]
        )
        self._socket = socketio.AsyncClient(
            reconnection=False, handle_sigint=False, http_session=self._session
        )
        self._socket.on("*", self._event)
        self._socket.on("connect_error", self._turned_away)
        self._socket.on("disconnect", self._lost)
        self._welcomed = asyncio.Event()
        self._refusal: Refusal | None = None
        self._answers: set[asyncio.Future[dict[str, Any]]] = set()
        self.ended = asyncio.Event()

    async def open(self, url: str, auth: dict[str, Any], transports: Sequence[str]) -> None:
        """Returns once welcomed. Raises a Refusal if turned away, and else Disconnected."""
        path = f"{urlsplit(url).path.rstrip('/')}/socket.io"
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await self._socket.connect(
                    url, auth=auth, transports=list(transports), socketio_path=path, wait=False
                )
                # No `disconnect` comes for a link that ends before the server has let it in.
                self._socket.eio.read_loop_task.add_done_callback(self._lost)
                await self._welcomed.wait()
        except (socketio.exceptions.ConnectionError, TimeoutError):
            self.ended.set()
        if self.ended.is_set():
            raise self._refusal or Disconnected(f"No Playhall server answers at {url}.")

    async def call(self, name: str, body: dict[str, Any]) -> dict[str, Any]:
        answer: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()
        self._answers.add(answer)

        def answered(ack: dict[str, Any]) -> None:
            if not answer.done():
                answer.set_result(ack)

        try:
            if self.ended.is_set():
                raise Disconnected(LOST)
            await self._socket.emit(name, body, callback=answered)
            return await answer
        except socketio.exceptions.BadNamespaceError:
            self._end()
            return await answer
        finally:
            self._answers.discard(answer)

    async def get(self, url: str, path: str) -> bytes:
        try:
            async with self._session.get(f"{url.rstrip('/')}/{path}") as response:
                response.raise_for_status()
                return await response.read()
        except aiohttp.ClientError as error:
            raise Disconnected(f"Cannot read {path}: {error}") from None

    async def close(self) -> None:
        self._lost()
        engine = self._socket.eio
        # The server may be gone, so its goodbye is not waited for long. The library's loops must
        # end before the session does, or they open another.
        tasks = [task for task in (engine.read_loop_task, engine.write_loop_task) if task]
        if engine.state == "connected":
            tasks.append(asyncio.create_task(engine.disconnect()))
        try:
            if tasks:
                await asyncio.wait(tasks, timeout=CLOSE_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
            await self._session.close()

    def _event(self, name: str, payload: Any = None) -> None:
        if not self.ended.is_set():
            self._on_event(name, payload)
            if name == "welcome":
                self._welcomed.set()

    def _turned_away(self, error: Any = None) -> None:
        if isinstance(error, dict) and isinstance(data := error.get("data"), dict):
            self._refusal = Refusal(data["error"], data["message"])
        self._lost()

    def _lost(self, _reason: object = None) -> None:
        # Each message is handled in a task of its own, so the last ones are still to come.
        asyncio.get_running_loop().call_soon(self._end)

    def _end(self) -> None:
        self.ended.set()
        self._welcomed.set()
        for answer in self._answers:
            if not answer.done():
                answer.set_exception(Disconnected(LOST))
