"""A server whose store is on a small filesystem, which really fills."""

import asyncio
import errno
import shutil
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest

from tests.support.clients import PATIENCE, Client
from tests.support.server import Server

HINT = "Needs Linux, util-linux, and a system that allows `unshare --map-root-user --mount`."
HOLD = 'mount -t tmpfs -o size=2m tmpfs "$0" && echo mounted && exec cat'


class Disk:
    """A tmpfs at `folder`, seen only in the namespace that `holder` keeps alive."""

    def __init__(self, holder, folder):
        self.store = f"sqlite:///{folder}/hall.db"
        self.seen_from_here = Path(f"/proc/{holder.pid}/root{folder}")
        self._enter = f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"

    def serve(self, *arguments):
        command = *self._enter, sys.executable, "-m", "playhall", "serve"
        return Server(*arguments, "--store", self.store, python="nsenter", command=command)

    def fill(self, but=0):
        with (self.seen_from_here / "ballast").open("ab", buffering=0) as ballast:
            with pytest.raises(OSError) as raised:
                while True:
                    ballast.write(bytes(4096))
            assert raised.value.errno == errno.ENOSPC
            ballast.truncate(ballast.tell() - but)

    def free(self):
        (self.seen_from_here / "ballast").unlink()


@pytest.fixture
def disk(tmp_path):
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip(HINT)
    command = "unshare", "--map-root-user", "--mount", "sh", "-c", HOLD, tmp_path
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip(HINT)
        yield Disk(holder, tmp_path)


async def health(server):
    async with aiohttp.request("GET", f"{server.url}/healthz") as response:
        return response.status, await response.text()


async def play_until_stuck(server, player, acked):
    """Returns the last id that was acked, and the move after it, which waits for the disk."""
    while True:
        move = asyncio.create_task(player.act("add", acked + 1))
        while not (await asyncio.wait([move], timeout=0.1))[0]:
            status, problem = await health(server)
            if status == 503 and "disk is full" in problem:
                return acked, move
        assert move.result() == {"ok": True}
        acked += 1


async def test_play_stands_still_while_the_disk_is_full_and_then_goes_on(disk, toolbox):
    with disk.serve(toolbox) as server:
        async with Client(server.url, {"name": "Ann"}) as ann:
            await ann.call("create", {"game": "toolbox"})
            disk.fill(but=100_000)
            acked, move = await play_until_stuck(server, ann, 0)
            # A repeat changes nothing, and is refused once the store counts as stalled.
            async with asyncio.timeout(PATIENCE):
                while not ann.all("refused"):
                    await ann.emit("act", {"action": "add", "id": acked})
                    await asyncio.sleep(0.1)
            assert (await ann.act("add", acked + 2))["error"] == "busy"
            assert ann.last("state")["view"]["count"] == acked > 0
            assert not move.done()
            disk.free()
            assert await move == await ann.act("add", acked + 2) == {"ok": True}
            assert ann.last("state")["view"]["count"] == acked + 2
            assert (await health(server))[0] == 200
        assert "Traceback" not in server.log


@pytest.mark.parametrize("end", ["kill", "stop"])
async def test_nothing_acknowledged_is_lost_when_the_server_ends_on_a_full_disk(disk, toolbox, end):
    with disk.serve(toolbox) as server:
        async with Client(server.url, {"name": "Ann"}) as ann:
            await ann.call("create", {"game": "toolbox"})
            disk.fill(but=100_000)
            acked, move = await play_until_stuck(server, ann, 0)
            await asyncio.to_thread(getattr(server, end))
            assert not move.done()
            move.cancel()
        disk.fill()
        try:
            server.start()  # It can, if the write-ahead log has room of its own.
        except RuntimeError as failure:
            assert "disk is full" in str(failure)
        server.kill()
        disk.free()
        server.start()
        async with Client(server.url, ann.auth) as ann:
            assert (await ann.next("state"))["view"]["count"] == acked > 0
            assert await ann.act("add", acked + 1) == {"ok": True}
        assert "Traceback" not in server.log


def test_a_first_start_says_that_the_disk_is_full_and_spoils_nothing(disk):
    for room in (0, 8192, 65536):
        disk.fill(but=room)
        with pytest.raises(RuntimeError, match=r":\nplayhall: .*disk is full.\n$"), disk.serve():
            pass
        disk.free()
    with disk.serve() as server:
        assert server.stop() == 0
