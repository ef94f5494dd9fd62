import asyncio
import itertools
from collections import Counter
from random import Random

import pytest

from playhall.games.arena_moves import SIZE, Square, World, bright_color, free_place, slide
from tests.support.hall import Visitor, seated, visit

virtual = pytest.mark.virtual


def overlap(squares):
    pairs = itertools.combinations(squares, 2)
    return any(abs(a.x - b.x) < SIZE and abs(a.y - b.y) < SIZE for a, b in pairs)


def place(visitor):
    me = visitor.view["players"][str(visitor.room["you"])]
    return me["x"], me["y"]


async def cornered(hall, **options):
    (ann,) = await seated(hall, "arena", 1, send_rate=60, **options)
    await ann.act("steer", dx=-1, dy=-1)
    await asyncio.sleep(5)
    await ann.act("steer", dx=0, dy=0)
    assert place(ann) == (0, 0)
    return ann


def test_ten_thousand_spawns_are_inside_the_world_free_and_visible():
    random, world = Random(1), World()
    for _ in range(500):
        squares = []
        for _ in range(20):
            squares.append(Square(*free_place(squares, world, random), bright_color(random), ""))
        assert not overlap(squares)
        for square in squares:
            assert 0 <= square.x <= 750 and 0 <= square.y <= 550
            channels = bytes.fromhex(square.color[1:])
            assert max(channels) > 180 and min(channels) < 100


def test_the_last_gap_is_found_and_a_full_world_lets_a_newcomer_move_off():
    world, spots = World(200, 200), itertools.product(range(0, 200, 50), repeat=2)
    *squares, last = (Square(x, y, "", "") for x, y in spots)
    assert free_place(squares, world, Random(1)) == (last.x, last.y)
    pair = {0: Square(10, 10, "", ""), 1: Square(20, 20, "", "")}
    slide(pair, {1: (3, 3)}, world, 3)
    assert (pair[1].x, pair[1].y) == (23, 23)


def test_a_jostling_crowd_never_overlaps():
    random, world, squares = Random(2), World(), {}
    for seat in range(60):
        squares[seat] = Square(*free_place(squares.values(), world, random), "", "")
    start = [(square.x, square.y) for square in squares.values()]
    for tick in range(300):
        if tick % 20 == 0:
            moves = {s: (random.choice((-3, 0, 3)), random.choice((-3, 0, 3))) for s in squares}
        slide(squares, moves, world, 3)
        assert not overlap(squares.values())
    assert not set(start) & {(square.x, square.y) for square in squares.values()}


@virtual
async def test_a_square_stops_at_each_wall(halls):
    async with halls() as hall:
        ann = await cornered(hall, width=401, height=302)
        for dx, dy, corner in [(1, 0, (351, 0)), (0, 1, (351, 252)), (-1, 0, (0, 252))]:
            await ann.act("steer", dx=dx, dy=dy)
            await asyncio.sleep(3)
            assert place(ann) == corner


@virtual
@pytest.mark.parametrize("actions", [["steer"], ["step"], ["step", "steer"]])
@pytest.mark.parametrize("per_second", [10, 100])
async def test_no_rate_of_input_outruns_a_held_key(halls, actions, per_second):
    async with halls() as hall:
        ann = await cornered(hall)
        for _ in range(3 * per_second):
            for action in actions:
                ann.send("act", action=action, args={"dx": 1, "dy": 0})
            await asyncio.sleep(1 / per_second)
        assert 500 <= place(ann)[0] <= 3 * 180 + (20 if "step" in actions else 3)


@virtual
async def test_a_step_is_20_px_and_an_early_one_waits_its_turn(halls):
    async with halls() as hall:
        ann = await cornered(hall)
        await ann.act("step", dx=1, dy=0)
        await ann.act("step", dx=0, dy=1)
        await asyncio.sleep(0.02)
        assert place(ann) == (20, 0)
        await asyncio.sleep(1)
        assert place(ann) == (20, 20)
        assert await ann.error("act", action="step", args={"dx": 1, "dy": 1}) == "illegal"
        for bad in (2, 0.5, True, "1"):
            assert (
                await ann.error("act", action="steer", args={"dx": bad, "dy": 0}) == "bad_request"
            )


@virtual
@pytest.mark.parametrize("solid", [True, False])
async def test_squares_share_a_corner_only_if_they_are_not_solid(halls, solid):
    async with halls() as hall:
        ann, bob = await seated(hall, "arena", 2, solid=solid)
        for player in (ann, bob):
            await player.act("steer", dx=-1, dy=-1)
        await asyncio.sleep(6)
        apart = max(abs(a - b) for a, b in zip(place(ann), place(bob), strict=True))
        assert apart >= SIZE if solid else apart == 0


@virtual
async def test_a_dropped_player_stops_and_one_who_leaves_is_gone(halls):
    async with halls() as hall:
        ann, bob, eve = await seated(hall, "arena", 3, width=20_000)
        await bob.act("steer", dx=1 if place(bob)[0] < 10_000 else -1, dy=0)
        bob.drop()
        await eve.do("leave")
        await asyncio.sleep(2)
        assert ann.view["players"].keys() == {"0", "1"}
        assert ann.view["players"]["1"]["x"] == place(bob)[0]
        await asyncio.sleep(10)
        assert ann.view["players"].keys() == {"0"}


@virtual
async def test_bots_collect_gems_and_make_the_top_list(halls):
    async with halls() as hall:
        (ann,) = await seated(hall, "arena", 1, send_rate=10, solid=False)
        gems = len(ann.view["gems"])
        for _ in range(6):
            await ann.do("add_bot")
        await asyncio.sleep(30)
        scores = sorted((player["score"] for player in ann.view["players"].values()), reverse=True)
        assert sum(scores) > 30
        assert [leader["score"] for leader in ann.view["top"]] == [s for s in scores[:5] if s]
        assert len(ann.view["gems"]) == gems


@virtual
async def test_in_a_large_world_players_see_around_them_and_spectators_all(halls):
    async with halls() as hall:
        players = await seated(hall, "arena", 60, width=4000, height=4000, sight=400, capacity=60)
        watcher = await visit(hall, "Watcher")
        assert await watcher.error("join", code=players[0].room["code"]) == "room_full"
        await watcher.do("join", code=players[0].room["code"], spectate=True)
        await asyncio.sleep(0.1)
        assert len(watcher.view["players"]) == 60
        for player in players:
            x, y = place(player)
            for kind in ("players", "gems"):
                for key, thing in watcher.view[kind].items():
                    far = max(abs(thing["x"] - x), abs(thing["y"] - y))
                    assert far <= 800 if key in player.view[kind] else far > 400


@virtual
async def test_play_seats_you_at_once_and_a_full_arena_opens_another(halls):
    async with halls() as hall:
        players = [Visitor(hall, name="Player") for _ in range(52)]
        acks = await asyncio.gather(*(player.do("queue", game="arena") for player in players))
        assert sorted(Counter(ack["code"] for ack in acks).values()) == [2, 50]
        assert all(place(player) for player in players)
