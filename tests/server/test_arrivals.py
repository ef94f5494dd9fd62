"""A crowd that connects at once, on the event loop that `playhall serve` uses."""

import asyncio
import socket
from contextlib import ExitStack

from playhall.cli.process import run_loop
from tests.server.echo import echoing

CROWD = 100


def test_a_crowd_is_let_in_within_a_few_turns_of_the_loop():
    async def turns_until_all_are_answered():
        async with echoing("fast") as host:
            await asyncio.sleep(0.1)
            with ExitStack() as stack:
                address = host.url.removeprefix("http://").split(":")
                waiting = {
                    stack.enter_context(socket.create_connection(address)) for _ in range(CROWD)
                }
                for client in waiting:
                    client.sendall(b"GET /nothing HTTP/1.1\r\nHost: here\r\n\r\n")
                    client.setblocking(False)
                turns = 0
                while waiting and turns < 10 * CROWD:
                    turns += 1
                    await asyncio.sleep(0)
                    waiting = {client for client in waiting if not answered(client)}
                return turns

    assert run_loop(turns_until_all_are_answered()) < CROWD / 4


def answered(client):
    try:
        return client.recv(4) == b"HTTP"
    except BlockingIOError:
        return False
