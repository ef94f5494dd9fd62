"""The `rps` dialect."""

import itertools

CHOICES = ("Rock", "Paper", "Scissor")


async def host(ports, name="Ann"):
    client = await ports.client()
    await client.emit("createGame", {"name": name})
    return client, (await client.next("newGame"))["roomID"]


async def pair(ports, names=("Ann", "Bob")):
    first, code = await host(ports, names[0])
    second = await ports.client()
    await second.emit("joinGame", {"name": names[1], "roomID": f" {code.lower()} "})
    await first.next("player2Joined")
    await second.next("player1Joined")
    return first, second, code


async def test_each_is_told_both_names_their_own_first_and_escaped(speaking):
    async with speaking("rps") as ports:
        ann, bob, code = await pair(ports, ("<img src=x>", 'Bob & "co"'))
        first, second = "&lt;img src=x&gt;", "Bob &amp; &quot;co&quot;"
        assert ann.events == [
            ("newGame", {"roomID": code}),
            ("player2Joined", {"p1name": first, "p2name": second}),
        ]
        assert bob.events == [("player1Joined", {"p1name": second, "p2name": first})]


async def test_rounds_go_on_without_end(speaking):
    async with speaking("rps") as ports:
        ann, bob, code = await pair(ports, ("Same", "Same"))
        for first, second in [*itertools.product(range(3), repeat=2), (1, 0), (1, 0), (1, 0)]:
            await ann.emit("choice1", {"choice": CHOICES[first], "roomID": code})
            await bob.emit("choice2", {"choice": CHOICES[second], "roomID": code})
            winner = ["draw", True, False][(first - second) % 3]
            assert await ann.next("result") == await bob.next("result") == {"winner": winner}
        assert len(ann.events) == 2 + 12


async def test_the_seat_and_room_come_from_the_connection(speaking):
    async with speaking("rps") as ports:
        ann, bob, code = await pair(ports)
        cy, dan, _ = await pair(ports, ("Cy", "Dan"))
        stranger = await ports.client()
        await stranger.emit("choice2", {"choice": "Paper", "roomID": code})
        assert (await stranger.next("refused"))["error"] == "not_seated"
        await cy.emit("choice2", {"choice": "Paper", "roomID": code})
        await ann.emit("choice1", {"choice": "Rock", "roomID": code})
        await ann.emit("choice2", {"choice": "Paper", "roomID": code})
        assert (await ann.next("refused"))["error"] == "illegal"
        await dan.emit("choice1", {"choice": "Rock"})
        assert await cy.next("result") == {"winner": True}
        await bob.emit("choice2", {"choice": "Rock", "roomID": code})
        assert await bob.next("result") == {"winner": "draw"}


async def test_a_bad_choice_is_refused_and_not_spent(speaking):
    async with speaking("rps") as ports:
        ann, bob, _ = await pair(ports)
        for junk in ((), ("Rock",), ({"choice": "Spock"},), ({"choice": 1},), ({},)):
            await ann.emit("choice1", *junk)
            assert (await ann.next("refused"))["error"] == "bad_request"
        await ann.emit("choice1", {"choice": "Paper"})
        await bob.emit("choice2", {"choice": "Scissor"})
        assert await bob.next("result") == {"winner": False}
        assert len(bob.events) == 2


async def test_a_join_that_fails_says_why(speaking):
    async with speaking("rps") as ports:
        *_, full = await pair(ports)
        cy, own = await host(ports, "Cy")
        native = await ports.native("Nat")
        other_game = (await native.call("create", {"game": "tictactoe"}))["code"]
        dan = await ports.client()
        for client, code, error in (
            (dan, "NOROOM", "no_such_room"),
            (dan, "\x00'; --", "no_such_room"),
            (dan, other_game, "no_such_room"),
            (dan, full, "room_full"),
            (cy, own, "already_seated"),
        ):
            await client.emit("joinGame", {"name": "Typo", "roomID": code})
            assert (await client.next("refused"))["error"] == error
        await dan.emit("joinGame", {"name": "Dan", "roomID": own})
        assert (await dan.next("player1Joined"))["p1name"] == "Dan"
        assert len(native.last("room")["seats"]) == 1


async def test_codes_cannot_be_swept(speaking):
    async with speaking("rps", address_wrong_codes=3) as ports:
        _, code = await host(ports)
        sweeper = await ports.client(headers={"X-Forwarded-For": "192.0.2.1"})
        for guess in ("AAAAAA", "BBBBBB", "CCCCCC", code):
            await sweeper.emit("joinGame", {"name": "Sweeper", "roomID": guess})
        errors = [(await sweeper.next("refused"))["error"] for _ in range(4)]
        assert errors == ["no_such_room"] * 3 + ["rate_limited"]


async def test_after_an_opponent_has_gone_a_new_game_can_be_made(speaking):
    async with speaking("rps", grace=3600) as ports:
        ann, bob, code = await pair(ports)
        await bob.close()
        await ports.until(lambda: len(ports.hall.owner.seats) == 1)
        await ann.emit("createGame", {"name": "Ann"})
        assert (await ann.next("newGame"))["roomID"] != code


async def test_a_native_host_is_given_a_rematch(speaking):
    async with speaking("rps") as ports:
        native, bob = await ports.native("Nat"), await ports.client()
        code = (await native.call("create", {"game": "rps", "options": {"wins": 1}}))["code"]
        await bob.emit("joinGame", {"name": "Bob", "roomID": code})
        assert await bob.next("player1Joined") == {"p1name": "Bob", "p2name": "Nat"}
        for _ in range(2):
            await native.next("room", lambda room: room["phase"] == "playing")
            await native.act("throw", hand="rock")
            await bob.emit("choice2", {"choice": "Paper", "roomID": code})
            assert await bob.next("result") == {"winner": False}
            await native.next("room", lambda room: room["result"] and room["seats"][1]["ready"])
            await native.call("rematch", {"accept": True})
        assert len(bob.events) == 3
