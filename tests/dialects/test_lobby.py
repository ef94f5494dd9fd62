"""The `lobby` dialect."""

import asyncio

import pytest

from playhall.app import User


@pytest.fixture(params=[1, 2], ids=["one node", "two nodes"])
def node_count(request):
    return request.param


async def user(ports, name):
    client = await ports.client()
    await client.emit("add user", name)
    await client.next("login")
    await ports.agreed()
    return client


async def table(ports):
    ann, bob = await user(ports, "Ann"), await user(ports, "Bob")
    await ann.emit("joinGame")
    code = (await ann.next("gameCreated"))["gameId"]
    await ports.agreed()
    await bob.emit("joinGame")
    assert await bob.next("joinSuccess") == {"gameId": code}
    return ann, bob, code


async def test_others_are_told_who_comes_and_goes(speaking):
    async with speaking("lobby") as ports:
        onlooker, ann = await ports.client(), await user(ports, "Ann")
        await ann.emit("add user", "Again")
        bob = await user(ports, "Bob")
        assert await ann.next("user joined") == {"username": "Bob", "numUsers": 2}
        await (await ports.client()).close()
        await bob.close()
        assert await onlooker.next("user left") == {"username": "Bob", "numUsers": 1}
        assert ann.all("login") == [{"numUsers": 1}]
        assert bob.events[0] == ("login", {"numUsers": 2})
        assert [each["username"] for each in onlooker.all("user joined")] == ["Ann", "Bob"]


async def test_chat_and_typing_reach_all_others_seated_or_not_in_any_channel(speaking):
    async with speaking("lobby", channel_size=2) as ports:
        ann, bob, _ = await table(ports)
        rest = [await user(ports, name) for name in ("Cy", "Dan", "Eve")]
        for speaker, name in ((ann, "Ann"), (rest[-1], "Eve")):
            await speaker.emit("typing")
            await speaker.emit("stop typing")
            await speaker.emit("new message", "<b>hi</b>\x1b")
            for other in {ann, bob, *rest} - {speaker}:
                line = await other.next("new message")
                assert line == {"username": name, "message": "<b>hi</b>\ufffd"}
                assert other.events[-3:-1] == [
                    ("typing", {"username": name}),
                    ("stop typing", {"username": name}),
                ]


async def test_events_sent_before_the_login_arrives_keep_their_order(speaking):
    async with speaking("lobby") as ports:
        ann, bob = await user(ports, "Ann"), await ports.client()
        await bob.emit("new message", "too early")
        await bob.emit("add user", "Bob")
        await bob.emit("new message", "first words")
        for event in ("joinGame", "joinGame", "makeGame", "leaveGame", "leaveGame"):
            await bob.emit(event)
        await bob.next("notInGame")
        assert [name for name, _ in bob.events] == [
            *("refused", "login", "gameCreated", "alreadyJoined", "alreadyJoined"),
            *("leftGame", "gameDestroyed", "notInGame"),
        ]
        assert (await ann.next("new message"))["message"] == "first words"


async def test_chat_has_the_halls_limits(speaking):
    async with speaking("lobby", chat_rate=0.01) as ports:
        ann, bob = await user(ports, "Ann"), await user(ports, "Bob")
        for text in ("x" * 501, {"html": 1}, *["x" * 500] * 50):
            await ann.emit("new message", text)
        errors = [(await ann.next("refused"))["error"] for _ in range(47)]
        assert errors == ["bad_request"] * 2 + ["rate_limited"] * 45
        await ports.agreed()
        await bob.emit("leaveGame")
        await bob.next("notInGame")
        assert len(bob.all("new message")) == 5


async def test_a_third_player_gets_a_new_game_and_make_game_always_does(speaking):
    async with speaking("lobby") as ports:
        _, bob, code = await table(ports)
        assert await bob.next("gameCreated") == {"username": "Ann", "gameId": code}
        await bob.emit("joinGame")
        assert await bob.next("alreadyJoined") == {"gameId": code}
        for name, event in (("Cy", "joinGame"), ("Dan", "makeGame")):
            await (await user(ports, name)).emit(event)
            assert (await bob.next("gameCreated"))["username"] == name
        assert len({game["gameId"] for game in bob.all("gameCreated")}) == 3


async def test_players_who_race_for_seats_sit_two_to_a_room(speaking, node_count):
    async with speaking("lobby") as ports:
        first, *rest = [await user(ports, f"P{n}") for n in range(16)]
        await first.emit("joinGame")
        await rest[0].next("gameCreated")
        await asyncio.gather(*(each.emit("joinGame") for each in rest))

        def tables():
            return [len(live.room.facts.seats) for live in ports.rooms.values()]

        await ports.until(lambda: sum(tables()) == 16)
        # Each node may open a last table before it hears of the other's.
        assert tables().count(1) <= node_count
        await ports.until(
            lambda: sum(len(each.all("joinSuccess")) for each in rest) == tables().count(2)
        )


async def test_the_second_players_seat_opens_again(speaking):
    async with speaking("lobby", grace=3600) as ports:
        ann, bob, code = await table(ports)
        await bob.emit("leaveGame")
        assert await bob.next("leftGame") == {"gameId": code}
        for _ in range(2):
            twin = await user(ports, "Ann")
            await twin.emit("joinGame")
            assert await twin.next("joinSuccess") == {"gameId": code}
            await twin.close()
            await ann.next("user left")
        await ann.emit("joinGame")
        assert await ann.next("alreadyJoined") == {"gameId": code}
        assert ann.all("gameDestroyed") == []


async def test_a_game_ends_when_its_creator_leaves_or_disconnects(speaking):
    async with speaking("lobby", grace=3600) as ports:
        ann, bob, code = await table(ports)
        await ann.emit("leaveGame")
        assert await ann.next("leftGame") == {"gameId": code}
        for each in (ann, bob):
            assert await each.next("gameDestroyed") == {"gameId": code, "gameOwner": "Ann"}
        await bob.emit("leaveGame")
        await bob.next("notInGame")
        assert bob.all("leftGame") == []

        cy, dan, code = await table(ports)
        await cy.close()
        assert await dan.next("gameDestroyed") == {"gameId": code, "gameOwner": "Ann"}
        await dan.next("user left")
        await dan.emit("joinGame")
        assert await dan.next("gameCreated", lambda game: game["username"] == "Bob")
        assert code not in ports.rooms


async def test_native_players_share_the_chat_and_the_tables(speaking):
    async with speaking("lobby") as ports:
        native, ann = await ports.native("Nat"), await user(ports, "Ann")
        await native.call("say", {"text": "hello"})
        assert await ann.next("new message") == {"username": "Nat", "message": "hello"}
        await ann.emit("new message", "hi")
        await native.next("chat", lambda chat: chat["from"]["name"] == "Ann")
        code = (await native.call("create", {"game": "table"}))["code"]
        await ports.agreed()
        await ann.emit("joinGame")
        assert await ann.next("joinSuccess") == {"gameId": code}


async def test_with_a_login_of_the_operators_a_stranger_hears_nothing(speaking):
    async def authenticate(credentials):
        name = credentials.auth.get("member")
        return name and User(name, name)

    async with speaking("lobby", hooks={"authenticate": authenticate}) as ports:
        stranger, ann = await ports.client(), await ports.client({"member": "Ann"})
        await ann.emit("add user", "Ignored")
        await ann.emit("makeGame")
        assert (await ann.next("gameCreated"))["username"] == "Ann"
        await stranger.emit("add user", "Eve")
        assert (await stranger.next("refused"))["error"] == "bad_login"
        assert len(stranger.events) == 1
