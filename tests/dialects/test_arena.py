"""The `arena` dialect."""

import re

from playhall.games.arena import SPEED, STEP, Arena


async def square(ports):
    client = await ports.client()
    client.id = (await client.next("create"))["id"]
    await client.next("gamedata")
    return client


def place(client):
    return next((s["x"], s["y"]) for s in client.last("gamedata") if s["id"] == client.id)


def put(ports, x, y):
    """Moves the only square, as the random start might have."""
    (live,) = ports.hall.owner.rooms.values()
    live.match.flush()
    (only,) = live.match.frame.game.players.values()
    only.x, only.y = x, y
    return live


async def test_a_connection_is_a_square_until_it_ends(speaking, monkeypatch):
    monkeypatch.setattr(Arena, "grace", 3600)
    async with speaking("arena") as ports:
        ann, bob = await square(ports), await square(ports)
        assert ann.events[0] == ("create", {"canvasWidth": 800, "canvasHeight": 600, "id": ann.id})
        squares = await ann.next("gamedata", lambda squares: len(squares) == 2)
        assert [each["id"] for each in squares] == [ann.id, bob.id]
        for each in squares:
            assert each.keys() == {"id", "width", "height", "x", "y", "color"}
            assert (each["width"], each["height"]) == (50, 50)
            assert re.fullmatch(r"rgba\(\d+,\d+,\d+,1\)", each["color"])
        await bob.close()
        await ann.next("gamedata", lambda squares: len(squares) == 1)


async def test_gamedata_keeps_coming_while_nothing_moves(speaking):
    async with speaking("arena") as ports:
        ann = await square(ports)
        await ann.until(lambda: len(ann.all("gamedata")) > 60)


async def test_a_move_is_20_px_and_stops_at_the_wall(speaking):
    async with speaking("arena") as ports:
        ann = await square(ports)
        put(ports, 300, 300)
        for degrees, to in {
            0: (320, 300),
            90: (320, 280),
            180: (300, 280),
            270: (300, 300),
        }.items():
            await ann.emit("requestmove", degrees)
            await ann.until(lambda to=to: place(ann) == to)
        put(ports, 745, 300)
        await ann.emit("requestmove", 0)
        await ann.until(lambda: place(ann) == (750, 300))


async def test_a_square_cannot_outrun_a_held_key(speaking):
    async with speaking("arena") as ports:
        ann = await square(ports)
        live = put(ports, 0, 300)
        began = live.clock.now()
        for degrees in [0] * 100 + [45, "0", None, True]:
            await ann.emit("requestmove", degrees)
        for _ in range(4):
            assert (await ann.next("refused"))["error"] == "bad_request"
        (only,) = live.match.frame.game.players.values()
        assert STEP <= only.x <= 2 * STEP + (live.clock.now() - began) * 60 * SPEED
        assert only.y == 300


async def test_a_native_player_is_in_the_same_world(speaking):
    async with speaking("arena") as ports:
        native = await ports.native("Nat")
        await native.call("queue", {"game": "arena"})
        ann = await square(ports)
        state = await native.next("state", lambda state: len(state["view"]["players"]) == 2)
        assert [(each["x"], each["y"]) for each in ann.last("gamedata")] == [
            (each["x"], each["y"]) for each in state["view"]["players"].values()
        ]


async def test_a_client_that_cannot_be_let_in_is_told_and_disconnected(speaking):
    async with speaking("arena", address_guests=1) as ports:
        forwarded = {"X-Forwarded-For": "192.0.2.1"}
        await (await ports.client(headers=forwarded)).next("create")
        async with ports.link(forwarded) as link:
            await link.send("40")
            assert (await link.event("refused"))["error"] == "rate_limited"
            assert await link.packet() == "41"
