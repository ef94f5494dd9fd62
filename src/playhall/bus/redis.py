"""A bus on Redis or Valkey: one pub/sub channel for each node, and no keys.

It uses two bare connections. redis-py's client would send a PUBLISH again after an error, which
can deliver it twice, and its health check never waits for the answer on a subscription, so it
misses a server that has gone silent. Here each node publishes to itself, and listens for the echo.
"""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from redis import RedisError
from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection, parse_url

from playhall.bus.bus import BusError, Receive

log = logging.getLogger("playhall")

PROBES = 5
"""Probes in a row without an echo, after which Redis counts as gone."""
UNSENT_BYTES = 32 << 20
CONNECT_SECONDS = 3
RETRY_SECONDS = 0.25


class RedisBus:
    def __init__(self, url: str, patience: float = 2.5) -> None:
        """A Redis that is silent for `patience` seconds is given up, and connected to again."""
        try:
            # Not `from_url`, where the URL's own options would win over these.
            options: dict[str, Any] = {**parse_url(url.strip())}
            options.update(protocol=2, socket_timeout=None, socket_read_size=1 << 18)
            pool = ConnectionPool(**options)
            self._connection: Callable[[], AbstractConnection] = pool.make_connection
            self._connection()  # type: ignore[no-untyped-call]
            parts = urlsplit(url.strip())
            # An unescaped / would put part of the password in the host's name, and so in messages.
            if "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
        except (ValueError, TypeError, RedisError):
            raise BusError(
                "A Redis URL is redis://:PASSWORD@HOST:PORT, rediss://... for TLS, or unix://PATH. "
                "Percent-encode any @ : / in a password."
            ) from None
        self._name = parts.netloc.rpartition("@")[2] or parts.path
        self._patience = patience
        self.problem: str | None = None
        self._unsent: list[tuple[str, str, bytes]] = []
        self._unsent_bytes = 0
        self._unanswered = 0
        self._wanted = asyncio.Event()
        self._idle = asyncio.Event()

    @asynccontextmanager
    async def running(self, node: str, receive: Receive) -> AsyncIterator[None]:
        started = asyncio.get_running_loop().create_future()
        task = asyncio.create_task(self._run(node, receive, started))
        try:
            await started
            yield
        finally:
            if self.problem is None and not task.done():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._idle.wait(), 1)
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    def send(self, node: str, data: bytes) -> None:
        if self.problem is None and self._unsent_bytes < UNSENT_BYTES:
            self._queue(node, data)

    def _queue(self, node: str, data: bytes) -> None:
        self._unsent.append(("PUBLISH", _channel(node), data))
        self._unsent_bytes += len(data)
        self._idle.clear()
        self._wanted.set()

    async def _run(self, node: str, receive: Receive, started: "asyncio.Future[None]") -> None:
        while True:
            listener, speaker = self._connection(), self._connection()
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    await speaker.connect()  # type: ignore[no-untyped-call]
                    await listener.send_command("SUBSCRIBE", _channel(node))
                    await listener.read_response()
                self._unanswered = 0
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._listen(listener, receive, started))
                    tasks.create_task(self._speak(speaker))
                    tasks.create_task(self._probe(node))
            except* Exception as errors:
                self._fail(errors.exceptions[0], started)
            finally:
                for connection in (listener, speaker):
                    await connection.disconnect(nowait=True)
            await asyncio.sleep(RETRY_SECONDS)

    def _fail(self, error: BaseException, started: "asyncio.Future[None]") -> None:
        cause = str(error).strip().rstrip(".") or "it does not answer"
        problem = f"Redis at {self._name} cannot be used: {cause}."
        if not started.done():
            started.set_exception(BusError(problem))
        elif self.problem is None:
            log.error("%s Trying again.", problem)
        self.problem = problem
        self._unsent, self._unsent_bytes = [], 0

    async def _listen(
        self, listener: AbstractConnection, receive: Receive, started: "asyncio.Future[None]"
    ) -> None:
        while True:
            _, _, data = await listener.read_response(disable_decoding=True, timeout=math.inf)
            if data:
                receive(data)
                continue
            self._unanswered = 0
            if not started.done():
                started.set_result(None)
            elif self.problem is not None:
                log.info("Redis is back.")
                self.problem = None

    async def _speak(self, speaker: AbstractConnection) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            commands, self._unsent, self._unsent_bytes = self._unsent, [], 0
            await speaker.send_packed_command(b"".join(speaker.pack_commands(commands)))
            for _ in commands:
                await speaker.read_response()
            if not self._unsent:
                self._idle.set()

    async def _probe(self, node: str) -> None:
        """Counts probes and not seconds, so that a stall of this process is not blamed on Redis."""
        while self._unanswered < PROBES:
            self._unanswered += 1
            self._queue(node, b"")
            await asyncio.sleep(self._patience / PROBES)
        raise TimeoutError


def _channel(node: str) -> str:
    """Nodes learn of each other from their store alone, so clusters can share a Redis."""
    return f"playhall:{node}"
