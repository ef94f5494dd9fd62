"""Stock Socket.IO clients: python-socketio's here, and socket.io-client in Node scripts."""

import asyncio
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
import socketio

NODE = Path(__file__).parents[1] / "node"
TRANSPORTS = ["websocket", "polling"]
PATIENCE = 60


class Client:
    """`async with Client(url, {"name": "Ann"}) as ann:`. It records every event, in any dialect.

    A refused connection raises `socketio.exceptions.ConnectionError`, and `error` has the reason.
    """

    def __init__(self, url, auth=None, transport="websocket", *, reconnect=False, **options):
        self.url, self.auth = url, auth
        self.options = {"transports": [transport] if transport else None, **options}
        self.events = []
        """(name, payload), in order. Several arguments make a tuple, and none makes None."""
        self.error = None
        self.sio = socketio.AsyncClient(
            reconnection=reconnect,
            reconnection_delay=0.1,
            reconnection_delay_max=0.3,
            randomization_factor=0.05,
            request_timeout=PATIENCE,
            handle_sigint=False,
        )
        self._taken = defaultdict(int)
        self._changed = asyncio.Event()
        self.sio.on("*", self._record)
        self.sio.on("disconnect", lambda reason: self._record("disconnect", reason))
        self.sio.on("connect_error", lambda error=None: setattr(self, "error", error))

    async def __aenter__(self):
        try:
            await self.sio.connect(
                self.url, auth=lambda: self.auth, wait_timeout=PATIENCE, **self.options
            )
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_):
        await self.close()

    async def close(self):
        await self.sio.shutdown()
        await self.sio.eio.disconnect(abort=True)

    async def call(self, name, payload=None):
        """Sends a request, and returns its ack."""
        return await self.sio.call(name, payload, timeout=PATIENCE)

    async def act(self, action, id=None, **args):
        return await self.call("act", {"action": action, "args": args, "id": id})

    async def emit(self, name, *arguments):
        await self.sio.emit(name, arguments)

    def all(self, name):
        return [payload for event, payload in self.events if event == name]

    def last(self, name):
        return next((payload for event, payload in reversed(self.events) if event == name), None)

    async def next(self, name, where=lambda payload: True):
        """The first such event that no earlier call has returned or passed over."""
        while True:
            await self.until(lambda: len(self.all(name)) > self._taken[name], name)
            payload = self.all(name)[self._taken[name]]
            self._taken[name] += 1
            if where(payload):
                return payload

    async def until(self, condition, what="a condition"):
        """Waits for an event after which `condition()` holds."""
        try:
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise AssertionError(f"Waited for {what}. Last events: {self.events[-8:]}") from None

    def _record(self, name, *arguments):
        payload = arguments[0] if len(arguments) == 1 else arguments or None
        self.events.append((name, payload))
        if name == "welcome":
            self.auth = {**(self.auth or {}), "token": payload["token"]}
        self._changed.set()


def node(source, *arguments, **options):
    """Starts an ES module that may import socket.io-client. `process.argv[1]` is its first one."""
    if not shutil.which("node") or not (NODE / "node_modules/socket.io-client").is_dir():
        pytest.skip("Needs Node 20 or later, and `npm install` in tests/node.")
    command = ["node", "--input-type=module", "--eval", source, "--", *map(str, arguments)]
    return subprocess.Popen(command, cwd=NODE, text=True, stdout=subprocess.PIPE, **options)


def run_node(source, *arguments):
    """Runs such a module to a successful end, and returns what it printed."""
    with node(source, *arguments) as process:
        try:
            output, _ = process.communicate(timeout=2 * PATIENCE)
        finally:
            process.kill()
    assert process.returncode == 0, output
    return output
