"""The `characters` dialect."""

import asyncio
import json

from playhall import Character, Game, Struct
from playhall.games.brawl import Brawl

FIRST, SECOND = (character.id for character in Brawl.characters[:2])


async def room(ports, count):
    players = [await ports.client({"name": f"P{n}"}) for n in range(count)]
    code = (await players[0].call("create", {"game": "brawl"}))["code"]
    for player in players[1:]:
        await player.call("join", {"code": code})
    return players, code


def ids(players):
    return [player.last("welcome")["player"]["id"] for player in players]


async def update(player, **expected):
    """The next update that has these values."""
    text = await player.next("RoomUpdated", lambda t: expected.items() <= json.loads(t).items())
    return json.loads(text)


async def test_the_whole_room_is_told_of_every_change(speaking):
    async with speaking("characters") as ports:
        (ann, bob), code = await room(ports, 2)
        assert (await update(ann))["players"] == ids([ann])
        await bob.emit("CharacterChange", FIRST)
        for player in (ann, bob):
            assert await update(player, characters=[None, FIRST]) == {
                "roomName": code,
                "gameName": "brawl",
                "entryFee": 100,
                "players": ids([ann, bob]),
                "gameStarted": False,
                "characters": [None, FIRST],
            }
        await bob.call("leave")
        await update(ann, players=ids([ann]), characters=[None])
        await ann.emit("CharacterChange", FIRST)
        await update(ann, characters=[FIRST])


async def test_one_of_those_who_race_for_a_character_gets_it(speaking):
    async with speaking("characters") as ports:
        players, _ = await room(ports, 5)
        await asyncio.gather(*(player.emit("CharacterChange", FIRST) for player in players))
        for player in [*players, *players]:
            await player.call("resync")
        errors = [refusal["error"] for player in players for refusal in player.all("refused")]
        assert errors == ["taken"] * 4
        (final,) = {player.last("RoomUpdated") for player in players}
        assert json.loads(final)["characters"].count(FIRST) == 1


async def test_an_unknown_character_or_a_started_game_changes_nothing(speaking):
    async with speaking("characters") as ports:
        (ann, bob), _ = await room(ports, 2)
        for junk in (("nobody",), (7,), ()):
            await ann.emit("CharacterChange", *junk)
            assert (await ann.next("refused"))["error"] == "bad_request"
        assert len(ann.all("RoomUpdated")) == 2
        for player, character in ((ann, FIRST), (bob, SECOND)):
            await player.emit("CharacterChange", character)
            assert (await player.call("ready"))["ok"]
        await update(ann, gameStarted=True)
        await ann.emit("CharacterChange", Brawl.characters[2].id)
        assert (await ann.next("refused"))["error"] == "wrong_phase"
        assert json.loads(ann.last("RoomUpdated"))["characters"] == [FIRST, SECOND]
        assert (await ann.act("steer", dx=1, dy=0))["ok"]


async def test_a_native_player_shares_the_room_and_a_dropped_one_comes_back(speaking):
    async with speaking("characters") as ports:
        (ann,), code = await room(ports, 1)
        native = await ports.native("Nat")
        await native.call("join", {"code": code})
        await native.call("pick", {"character": SECOND})
        await update(ann, characters=[None, SECOND])
        await ann.close()
        await native.next("room", lambda room: not room["seats"][0]["connected"])
        await update(await ports.client(ann.auth), players=ids([ann, native]))
        assert native.all("RoomUpdated") == []


async def test_a_room_carries_the_entry_fee_in_its_options(speaking):
    class Race(Game):
        name = "race"
        characters = (Character("hare"), Character("tortoise"))

        class Options(Struct):
            entry_fee: int = 100

        def view(self, seat) -> int:
            return 0

    async with speaking("characters", games=[Race]) as ports:
        ann = await ports.client({"name": "Ann"})
        await ann.call("create", {"game": "race", "options": {"entry_fee": 25}})
        assert (await update(ann))["entryFee"] == 25
