import asyncio

import pytest

from playhall.games.brawl_cast import KITS
from tests.support.hall import seated

pytestmark = pytest.mark.virtual


async def start(hall, *characters, **options):
    players = await seated(hall, "brawl", len(characters), **options)
    for player, character in zip(players, characters, strict=True):
        await player.do("pick", character=character)
    for player in players:
        await player.do("ready")
    return players


def arrange(hall, ann, gap):
    """Seat 1 stands `gap` px to the right of seat 0, which faces it, and there are no gems."""
    game = hall.owner.seats[ann.id].match.frame.game
    game.gems.clear()
    me, other = game.players[0], game.players[1]
    me.x, me.y, other.x, other.y = 200, 300, 200 + gap, 300
    me.health -= 30
    other.score = 2


@pytest.mark.parametrize(
    ("character", "gap", "mine", "theirs"),
    [
        ("knight", 60, {}, {"health": 180}),
        ("knight", 100, {}, {"health": 220}),
        ("archer", 400, {}, {"health": 190}),
        ("bomber", 60, {}, {"health": 220}),
        ("ninja", 90, {"x": 350}, {"health": 185}),
        ("frost", 140, {}, {"health": 200, "speed": 0}),
        ("vampire", 60, {"health": 80}, {"health": 195}),
        ("golem", 120, {}, {"health": 95, "x": 430}),
        ("thief", 60, {"score": 1}, {"health": 220, "score": 1}),
        ("wizard", -150, {}, {"health": 195}),
    ],
)
async def test_each_character_attacks_in_its_own_way(halls, character, gap, mine, theirs):
    async with halls() as hall:
        ann, _ = await start(hall, character, "knight" if character == "golem" else "golem")
        arrange(hall, ann, gap)
        await ann.act("attack")
        await ann.act("attack")
        await asyncio.sleep(1)
        assert mine.items() <= ann.view["players"]["0"].items()
        assert theirs.items() <= ann.view["players"]["1"].items()


async def test_characters_move_at_their_own_speeds(halls):
    async with halls() as hall:
        players = await start(hall, "golem", "knight", "thief", width=20_000, solid=False)
        before = [fighter["x"] for fighter in players[0].view["players"].values()]
        for player, x in zip(players, before, strict=True):
            await player.act("steer", dx=1 if x < 10_000 else -1, dy=0)
        await asyncio.sleep(1)
        after = [fighter["x"] for fighter in players[0].view["players"].values()]
        gone = [abs(a - b) for a, b in zip(after, before, strict=True)]
        assert gone == pytest.approx([120, 180, 300], abs=6)


async def test_a_mine_knocks_out_scores_and_the_victim_returns(halls):
    async with halls() as hall:
        ann, bob = await start(hall, "bomber", "thief", solid=False, seconds=5)
        arrange(hall, ann, 100)
        await ann.act("attack")
        await bob.act("steer", dx=-1, dy=0)
        await asyncio.sleep(1)
        await bob.act("steer", dx=0, dy=0)
        await bob.act("attack")
        await asyncio.sleep(0.1)
        down = bob.view["players"]["1"]
        assert (down["health"], down["speed"], bob.view["shots"]) == (0, 0, {})
        await asyncio.sleep(2)
        assert bob.view["players"]["1"]["health"] == 60
        await asyncio.sleep(2)
        assert ann.room["result"] == {
            "winners": [0],
            "reason": "finished",
            "places": {"0": 1, "1": 2},
            "scores": {"0": 3, "1": 2},
        }


async def test_the_fight_goes_on_without_a_leaver_until_one_is_left(halls, caplog):
    async with halls() as hall:
        ann, bob, eve = await start(hall, "frost", "wizard", "archer")
        arrange(hall, ann, 100)
        await bob.act("attack")
        await ann.act("attack")
        await bob.do("leave")
        await asyncio.sleep(3)
        assert ann.view["players"].keys() == {"0", "2"}
        await ann.do("leave")
        assert (eve.room["result"]["winners"], eve.room["result"]["reason"]) == ([2], "forfeit")
    assert not [record for record in caplog.records if record.name == "playhall.game"]


async def test_bots_fight_a_whole_round(halls, caplog):
    async with halls() as hall:
        (ann,) = await seated(hall, "brawl", 1, seconds=30)
        await ann.do("pick", character="knight")
        for _ in range(7):
            await ann.do("add_bot")
        await ann.do("ready")
        await asyncio.sleep(31)
        assert len(KITS) >= 8
        assert len(ann.room["result"]["places"]) == 8
        assert sum(ann.room["result"]["scores"].values()) > 10
        assert ann.all("event")
    assert not [record for record in caplog.records if record.name == "playhall.game"]
