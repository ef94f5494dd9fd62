"""The `tictactoe` dialect."""

import asyncio
import json

from playhall.lobby import conduct

EMPTY = ".|" * 9
X_WINS, O_WINS, TIE = "14253", "142596", "123546879"


async def enter(ports, name):
    client = await ports.client()
    await client.emit("enter", name)
    await client.next("info")
    return client


async def pair(ports, names=("Ann", "Bob")):
    players = [await enter(ports, name) for name in names]
    await players[0].next("info")
    for player in players:
        await player.next("progress")
        await player.next("scoreboard")
    return players


async def play(players, keys):
    for turn, key in enumerate(keys):
        await players[turn % 2].emit("move", key)
        for player in players:
            board = await player.next("progress")
            assert board[2 * int(key) - 2] == "XO"[turn % 2]


async def play_again(players):
    for player in players:
        await player.emit("replayConfirm", True)
    for player in players:
        assert await player.next("progress") == EMPTY


async def test_the_first_in_the_queue_is_x(speaking):
    async with speaking("tictactoe") as ports:
        x, o = await pair(ports)
        start = [("progress", EMPTY), ("scoreboard", '{"total":0,"X":0,"O":0,"tie":0}')]
        assert x.events == [
            ("info", "Waiting for another player"),
            ("info", "Game started You are 'Player X."),
            *start,
        ]
        assert o.events == [("info", "Game started You are 'Player O."), *start]


async def test_a_series_is_tallied_and_x_opens_every_game(speaking):
    async with speaking("tictactoe") as ports:
        x, o = players = await pair(ports)
        for keys in (X_WINS, O_WINS, TIE, X_WINS):
            await play(players, keys)
            await play_again(players)
        assert x.all("over") == ["U Won!", "U Lost!", "Tied!", "U Won!"]
        assert o.all("over") == ["U Lost!", "U Won!", "Tied!", "U Lost!"]
        assert o.events[-6:] == [
            ("progress", "X|X|X|O|O|.|.|.|.|"),
            ("over", "U Lost!"),
            ("replay", "Play one more?"),
            ("scoreboard", '{"total":4,"X":2,"O":1,"tie":1}'),
            ("info", "Game started"),
            ("progress", EMPTY),
        ]


async def test_a_name_is_one_players_until_they_go(speaking):
    async with speaking("tictactoe", name_length=5) as ports:
        ann, twin = await enter(ports, "Ann"), await ports.client()
        await twin.emit("enter", " ann ")
        assert await twin.next("uname-exists") == "Username already exists!"
        for name, cause in (("", "empty"), ("x" * 6, "at most 5"), ({"a": 1}, "Expected `str`")):
            await twin.emit("enter", name)
            assert cause in await twin.next("info")
        await ann.close()
        await ports.until(lambda: not ports.hall.gateway.connections)
        await twin.emit("enter", "Ann")
        assert await twin.next("info") == "Waiting for another player"


async def test_entering_twice_is_one_ticket(speaking):
    async with speaking("tictactoe") as ports:
        ann = await ports.client()
        for name in ("Ann", "Ann", "Other"):
            await ann.emit("enter", name)
        await ann.until(lambda: len(ann.events) == 3)
        assert set(ann.events) == {("info", "Waiting for another player")}
        assert len(ports.hall.gateway.connections) == 1


async def test_a_refused_move_says_why_and_spends_no_turn(speaking):
    async with speaking("tictactoe") as ports:
        stranger = await ports.client()
        await stranger.emit("move", "5")
        assert await stranger.next("info") == "Game has not started yet!"
        x, o = await pair(ports)
        waiting = await enter(ports, "Cy")
        await waiting.emit("move", "5")
        assert await waiting.next("info") == "Game has not started yet!"

        await o.emit("move", "5")
        assert await o.next("info") == "It's not your move yet."
        for junk in ((), ("0",), ("10",), ("-1",), ("1.5",), ("abc",), (True,), (None,), ([],)):
            await x.emit("move", *junk)
            assert await x.next("info") == "Invalid move"
        await x.emit("move", " 5\r\n")
        assert await o.next("progress") == ".|.|.|.|X|.|.|.|.|"
        await o.emit("move", "5")
        assert await o.next("info") == "Invalid move"
        assert len(o.all("info")) == 3
        await o.emit("move", "1")
        assert await o.next("progress") == "O|.|.|.|X|.|.|.|.|"


async def test_repeated_clicks_are_one_move_and_never_cheating(speaking, monkeypatch):
    monkeypatch.setattr(conduct, "FLOOD_SECONDS", 1)
    async with speaking("tictactoe", message_rate=10, message_burst=20) as ports:
        x, o = await pair(ports)
        for _ in range(150):
            await x.emit("move", "1")
        await x.until(lambda: len(x.all("refused")) + len(x.all("info")) == 2 + 149)
        assert x.last("refused")["error"] == "rate_limited"
        await o.emit("move", "2")
        await x.until(lambda: x.last("progress") == "X|O|.|.|.|.|.|.|.|")
        assert len(x.all("progress")) == 3


async def test_one_player_cannot_restart_the_game(speaking):
    async with speaking("tictactoe") as ports:
        x, o = players = await pair(ports)
        await play(players, X_WINS[:2])
        for player in players:
            await player.emit("replayConfirm", True)
        await play(players, X_WINS[2:])
        for _ in range(3):
            await x.emit("replayConfirm", True)
        await x.emit("move", "9")
        assert await x.next("info") == "Game has not started yet!"

        await o.emit("replayConfirm", False)
        await o.next("disconnect")
        assert await x.next("info") == "The other player has resigned"
        assert len(x.all("scoreboard")) == 1


async def test_a_disconnect_resigns_at_once_and_harms_no_other_game(speaking):
    async with speaking("tictactoe", grace=3600) as ports:
        x, o = await pair(ports)
        others = await pair(ports, ("Cy", "Dan"))
        await x.close()
        assert await o.next("info") == "The other player has resigned"
        await play(others, X_WINS)

        await o.emit("enter", "Bob")
        assert await o.next("info") == "Waiting for another player"
        await enter(ports, "Ann")
        assert await o.next("info") == "Game started You are 'Player X."
        assert o.all("over") == []


async def test_a_native_player_meets_one_of_the_dialect(speaking):
    async with speaking("tictactoe") as ports:
        native = await ports.native("Nat")
        await native.call("queue", {"game": "tictactoe"})
        o = await enter(ports, "Bob")
        assert o.last("info") == "Game started You are 'Player O."
        for game in (1, 2):
            for turn, key in enumerate(X_WINS):
                await (o.emit("move", key) if turn % 2 else native.act("place", cell=int(key) - 1))
                await o.next("progress", lambda board, key=key: board[2 * int(key) - 2] != ".")
            assert await o.next("over") == "U Lost!"
            await asyncio.gather(
                o.emit("replayConfirm", True), native.call("rematch", {"accept": True})
            )
            await o.next("progress", EMPTY.__eq__)
            assert json.loads(o.last("scoreboard"))["X"] == game
        await native.call("leave")
        await o.next("info", "The other player has resigned".__eq__)
