"""A crowd that connects at once, on the event loop that `playhall serve` uses."""

import asyncio
import socket
import time
from contextlib import ExitStack, suppress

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


def test_a_crowd_that_is_still_arriving_does_not_hold_up_a_stop(caplog):
    async def arrive(stack, address):
        with suppress(ConnectionError):
            for _ in range(CROWD):
                for _ in range(3):
                    stack.enter_context(socket.create_connection(address))
                time.sleep(0.01)  # A busy server's turn, so that the crowd outlasts the stop.
                await asyncio.sleep(0)

    async def stop_amid_a_crowd():
        with ExitStack() as stack:
            async with echoing("fast") as host:
                await asyncio.sleep(0.05)
                address = host.url.removeprefix("http://").split(":")
                crowd = asyncio.create_task(arrive(stack, address))
            await crowd

    run_loop(stop_amid_a_crowd())
    assert not caplog.records


def answered(client):
    try:
        return client.recv(4) == b"HTTP"
    except BlockingIOError:
        return False
