"""The list of public rooms."""

import asyncio
from random import Random

import pytest

from playhall.hall.foyer.room_list import FRONT_PAGE, PAGE
from tests.support.hall import Visitor, seated, visit

pytestmark = pytest.mark.virtual


def codes(rooms):
    return [room["code"] for room in rooms]


async def test_only_public_rooms_with_a_free_seat_are_listed(halls):
    async with halls() as hall:
        ann, bob, cy, dan = [await visit(hall, name) for name in ("Ann", "Bob", "Cy", "Dan")]
        first = (await ann.do("create", game="tictactoe"))["code"]
        second = (await bob.do("create", game="rps"))["code"]
        await cy.do("create", game="rps", private=True)
        assert codes((await dan.do("rooms"))["rooms"]) == [second, first]
        (listing,) = (await dan.do("rooms", game=" RPS"))["rooms"]
        assert (listing["host"], listing["players"], listing["capacity"]) == ("Bob", 1, 2)

        await dan.do("join", code=first)
        await bob.do("leave")
        assert (await bob.do("rooms"))["rooms"] == []
        assert await bob.error("rooms", game="chess") == "unknown_game"
        assert await bob.error("rooms", after="soon") == "bad_request"


async def test_matches_can_be_found_to_watch(halls):
    async with halls() as hall:
        ann, _ = await seated(hall, "tictactoe")
        bob = await visit(hall)
        assert codes((await bob.do("rooms", watchable=True))["rooms"]) == [ann.room["code"]]
        assert codes((await bob.do("lobby"))["rooms"]) == [ann.room["code"]]
        await ann.do("leave")
        assert (await bob.do("rooms", watchable=True))["rooms"] == []


async def test_pages_neither_repeat_nor_skip_while_rooms_come_and_go(halls):
    async with halls() as hall:
        opened = [await hall.create_room("rps", private=False) for _ in range(2 * PAGE + 7)]
        ann, seen, after = await visit(hall), [], None
        while True:
            page = await ann.do("rooms", after=after)
            assert len(page["rooms"]) <= PAGE
            seen += codes(page["rooms"])
            hall.owner.rooms[seen[-1]].close("Gone.")
            await hall.create_room("rps", private=False)
            if not (after := page["next"]):
                break
        assert seen == opened[::-1]


async def test_rooms_are_listed_again_after_a_restart(halls):
    async with halls() as hall:
        code = (await (await visit(hall)).do("create", game="rps"))["code"]
    async with halls() as hall:
        assert codes((await (await visit(hall)).do("rooms"))["rooms"]) == [code]


async def test_a_new_room_is_announced_to_watchers_once(halls):
    async with halls() as hall:
        ann, bob, cy = [await visit(hall, name) for name in ("Ann", "Bob", "Cy")]
        await ann.do("lobby")
        code = (await cy.do("create", game="rps"))["code"]
        await asyncio.sleep(5)
        (news,) = ann.all("listings")
        assert (codes(news["opened"]), news["changed"], news["closed"]) == ([code], [], [])
        assert bob.all("listings") == []


async def test_every_watcher_ends_with_the_true_front_page_through_small_events(halls):
    random = Random(1)
    async with halls(channel_size=3) as hall:
        watchers, hosts = [], []
        for _ in range(40):
            for _ in range(random.choice([1, 3, 60])):
                hosts.append(Visitor(hall, name="Host"))
                hosts[-1].send("create", game="rps")
            watcher = Visitor(hall, name="Watcher")
            watchers.append((watcher, watcher.send("lobby")))
            for _ in range(min(len(hosts), 3)):
                host = hosts.pop(-random.randint(1, min(len(hosts), 5)))
                if random.random() < 0.5:
                    Visitor(hall).send("join", code=host.connection.venue.code)
                else:
                    host.send("leave")
            await asyncio.sleep(random.choice([0, 0.03, 0.3]))
        await asyncio.sleep(5)

        truth = {room["code"]: room for room in (await hosts[0].do("lobby"))["rooms"]}
        assert len(truth) == FRONT_PAGE
        for watcher, answer in watchers:
            known = {room["code"]: room for room in answer.result()["rooms"]}
            for news in watcher.all("listings"):
                assert len(news["opened"] + news["changed"]) <= FRONT_PAGE
                known = {code: room for code, room in known.items() if code not in news["closed"]}
                known.update({room["code"]: room for room in news["opened"] + news["changed"]})
            assert known == truth
