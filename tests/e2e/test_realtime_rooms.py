"""Realtime rooms on a real server: a crash, and a client that stops reading."""

import json

from websockets.asyncio.client import connect

from playhall.protocol.delta import Decoder
from tests.support.clients import Client
from tests.support.server import Server

FIREHOSE = """
from playhall import Game

class Firehose(Game):
    name = "firehose"
    seats = (1, 2)
    drop_in = True
    tick_rate = 60

    ticks: int = 0

    def tick(self, ctx, dt):
        self.ticks += 1

    def view(self, seat):
        return {"ticks": self.ticks, "noise": str(self.ticks % 10) * 200_000 * seat}
"""


def updates(client):
    decoder = Decoder()
    sent = [(name, body) for name, body in client.events if name in ("state", "delta")]
    return [getattr(decoder, name)(body) for name, body in sent]


async def test_an_arena_survives_kill_9_with_all_that_is_a_second_old():
    with Server() as server:
        async with Client(server.url, {"name": "Ann", "sync": "delta"}) as ann:
            await ann.call("create", {"game": "arena", "options": {"width": 20_000}})
            start = updates(ann)[0].view["players"]["0"]
            way = 1 if start["x"] < 10_000 else -1
            await ann.act("steer", id=4, dx=way, dy=0)
            await ann.until(lambda: len(ann.all("delta")) > 60)
            old = updates(ann)[-1]
            await ann.until(lambda: updates(ann)[-1].time > old.time + 1)
            # A new guest is welcomed after a commit, so a slow disk cannot fail this test.
            async with Client(server.url, {"name": "Bob"}) as bob:
                await bob.next("welcome")
            server.restart()
        async with Client(server.url, ann.auth) as back:
            state = await back.next("state")
            me = state["view"]["players"]["0"]
            assert (me["color"], state["last_id"]) == (start["color"], 4)
            assert state["tick"] >= old.tick
            assert (me["x"] - old.view["players"]["0"]["x"]) * way >= 0
            await back.act("steer", id=5, dx=-way, dy=0)
            await back.until(lambda: updates(back)[-1].view["players"]["0"]["x"] != me["x"])


async def test_a_client_that_stops_reading_is_kept_and_skips_to_the_present(tmp_path):
    (tmp_path / "firehose.py").write_text(FIREHOSE)
    with Server(tmp_path / "firehose.py") as server:
        url = f"ws://127.0.0.1:{server.port}/socket.io/?EIO=4&transport=websocket"
        async with Client(server.url, {"name": "Ann"}) as ann, connect(url, max_queue=1) as slow:
            code = (await ann.call("create", {"game": "firehose"}))["code"]
            await slow.send('40{"name":"Slow","sync":"delta"}')
            while "welcome" not in await slow.recv():
                pass
            await slow.send(f'42["join",{{"code":"{code}"}}]')
            await ann.next("room", lambda room: len(room["seats"]) == 2)
            # 200 updates are 40 MB: more than sockets hold, and far more than a link may.
            later = ann.last("state")["view"]["ticks"] + 200
            await ann.next("state", lambda state: state["view"]["ticks"] >= later)
            decoder, seen = Decoder(), []
            while not seen or seen[-1] < later + 10:
                packet = await slow.recv()
                if packet.startswith(('42["state"', '42["delta"')):
                    name, payload = json.loads(packet[2:])
                    view = getattr(decoder, name)(payload).view
                    assert view["noise"][0] == str(view["ticks"] % 10)
                    seen.append(view["ticks"])
            assert len(seen) < 150
            assert all(seat["connected"] for seat in ann.last("room")["seats"])
