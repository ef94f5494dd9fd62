"""What a reload leaves the rest of the server with."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from playhall import Game
from playhall.app import Playhall
from playhall.client import Client
from playhall.dev.reloader import Reloader
from playhall.server.listener import listen, serving


def game_of(called, players):
    class Draft(Game):
        name = called
        seats = players

        def view(self, seat):
            return None

    return Draft


@pytest.mark.parametrize(("name", "seats"), [("renamed", 2), ("draft", 3)])
async def test_players_are_paired_for_a_game_as_it_was_last_saved(tmp_path, name, seats):
    playhall = Playhall(game_of("draft", 2), f"sqlite:///{tmp_path}/playhall.db")
    listener = listen("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    async with serving(playhall, None, listener), playhall.running(), AsyncExitStack() as stack:
        Reloader(lambda: [game_of(name, seats)], tmp_path).reload(playhall.hall)
        players = [await stack.enter_async_context(Client(url, name="Ann")) for _ in range(seats)]
        await asyncio.wait_for(asyncio.gather(*(player.queue(name) for player in players)), 30)
        assert len({player.room.code for player in players}) == 1
