import asyncio

import pytest

from playhall.store import StoreError, players
from tests.support.hall import Visitor, visit

pytestmark = pytest.mark.virtual

LOGIN = {"username": "Zoe", "password": "correct horse"}
CHANGE = {"password": "correct horse", "new_password": "battery staple"}


async def member(hall):
    zoe = Visitor(hall, "203.0.113.7")
    await zoe.do("register", **LOGIN)
    return zoe


@pytest.mark.parametrize("answered", [True, False])
async def test_a_login_on_another_node_does_not_outlast_a_new_password(world, answered):
    async with world.running():
        here, there = await world.halls(2)
        zoe, change, written = await member(here), here.clerk.change, asyncio.Event()

        async def slowly(work, *args):
            if work is not players.set_password:
                return await change(work, *args)
            await written.wait()
            answer = await change(work, *args)
            if not answered:
                raise StoreError("The connection broke at COMMIT.")
            return answer

        here.clerk.change = slowly
        zoe.send("change_password", **CHANGE)
        await asyncio.sleep(0.1)
        thief = await visit(there, **LOGIN)
        assert thief.id == zoe.id
        written.set()
        await asyncio.sleep(0.1)
        assert thief.last("goodbye")["reason"] == "logout"
        assert (await visit(there, token=zoe.token)).id == zoe.id


async def test_a_new_password_reaches_a_node_that_was_out_of_hearing(world):
    async with world.running():
        here, there = await world.halls(2)
        zoe = await member(here)
        world.bus_down = True
        thief = await visit(there, **LOGIN)
        await zoe.do("change_password", **CHANGE)
        assert not thief.closed
        world.bus_down = False
        await asyncio.sleep(5)
        assert thief.last("goodbye")["reason"] == "logout"


async def test_every_node_forgets_a_deleted_accounts_address(world):
    async with world.running():
        here, there = await world.halls(2)
        await member(here)
        homes = here.accounts._passwords.guesses._homes
        assert homes
        await (await visit(there, **LOGIN)).do("delete_account", password=LOGIN["password"])
        await asyncio.sleep(1)
        assert not homes
