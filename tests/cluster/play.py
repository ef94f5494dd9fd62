"""What many tests of a cluster do."""

import asyncio

from tests.support.hall import visit


async def across(halls, game="tictactoe", **options):
    """One player on each hall, in a room that the first hall owns."""
    players = [await visit(hall, f"Player {n}") for n, hall in enumerate(halls)]
    code = (await players[0].do("create", game=game, options=options))["code"]
    for player in players[1:]:
        await player.do("join", code=code)
    await asyncio.sleep(0.1)
    return players


async def finish(*players):
    """The opener wins at tic-tac-toe."""
    await asyncio.sleep(0.1)
    first, second = sorted(players, key=lambda player: player.room["you"])
    for player, cell in ((first, 0), (second, 3), (first, 1), (second, 4), (first, 2)):
        await player.act("place", cell=cell)
    await asyncio.sleep(0.1)
    assert first.room["result"] == second.room["result"] == {"winners": [0], "reason": "finished"}


def rising(player):
    numbers = [state["v"] for state in player.all("state")]
    return numbers == sorted(set(numbers))
