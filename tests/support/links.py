"""Bare Engine.IO clients, for sending what no stock client would."""

import asyncio
import base64
import json
from collections import deque
from contextlib import asynccontextmanager

import aiohttp

PATIENCE = 60


class Closed(Exception):
    """`code` is a WebSocket close code or an HTTP status."""

    def __init__(self, code, reason):
        super().__init__(code, reason)
        self.code, self.reason = code, reason


class Link:
    async def packet(self):
        """The next packet that is not part of a heartbeat."""
        async with asyncio.timeout(PATIENCE):
            while (packet := await self.receive()) in ("2", "6"):
                if packet == "2":
                    await self.send("3")
        return packet

    async def until(self, start):
        """The JSON after `start`, in the next packet that begins with it."""
        while not (packet := await self.packet()).startswith(start):
            pass
        return json.loads(packet[packet.index("[") :] if "[" in start else packet[len(start) :])

    async def event(self, name):
        return (await self.until(f'42["{name}"'))[1]

    async def join(self, **auth):
        await self.send("40" + json.dumps(auth or {"name": "Raw"}))
        return await self.event("welcome")

    async def call(self, name, *arguments):
        """Sends arguments that are JSON already, and returns the ack."""
        await self.send(f"429[{','.join([json.dumps(name), *arguments])}]")
        return (await self.until("439["))[0]

    async def ending(self):
        """Reads to the end. Returns the last packets, and why it ended."""
        packets = []
        try:
            while True:
                packets.append(await self.packet())
        except Closed as closed:
            return packets, closed


class SocketLink(Link):
    def __init__(self, socket):
        self.socket = socket

    async def send(self, *packets):
        for packet in packets:
            await (self.socket.send_str if isinstance(packet, str) else self.socket.send_bytes)(
                packet
            )

    async def receive(self):
        message = await self.socket.receive(PATIENCE)
        if message.type is aiohttp.WSMsgType.CLOSE:
            raise Closed(message.data, message.extra)
        if message.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
            raise Closed(self.socket.close_code, "")
        return message.data


class PollingLink(Link):
    def __init__(self, http, url):
        self.http, self.url = http, url
        self._packets = deque()

    async def send(self, *packets):
        texts = [p if isinstance(p, str) else "b" + base64.b64encode(p).decode() for p in packets]
        await self.request("POST", "\x1e".join(texts))

    async def receive(self):
        if not self._packets:
            self._packets.extend(await self.poll())
        packet = self._packets.popleft()
        return base64.b64decode(packet[1:]) if packet.startswith("b") else packet

    async def poll(self):
        return (await self.request("GET")).split("\x1e")

    async def request(self, method, body=None):
        async with self.http.request(method, self.url, data=body) as response:
            if response.status != 200:
                raise Closed(response.status, (await response.json())["message"])
            return await response.text()

    async def probe(self):
        """Opens the WebSocket that would take over this session."""
        return SocketLink(await self.http.ws_connect(self.url.replace("=polling", "=websocket")))


@asynccontextmanager
async def open_link(url, transport="websocket", headers=None, query="EIO=4"):
    """A link past its opening packet, which is in `opening`. Raises Closed if it is refused."""
    address = f"{url}/socket.io/?{query}&transport={transport}"
    async with aiohttp.ClientSession(headers=headers) as http:
        if transport == "polling":
            link = PollingLink(http, address)
        else:
            try:
                link = SocketLink(await http.ws_connect(address))
            except aiohttp.WSServerHandshakeError as error:
                raise Closed(error.status, "") from None
        link.opening = json.loads((await link.receive())[1:])
        if transport == "polling":
            link.url += f"&sid={link.opening['sid']}"
        yield link
