"""Each limit of the transports, just below it and far above it. `way` caps the memory."""

import asyncio
import itertools
import json
from contextlib import AsyncExitStack, suppress

import aiohttp
import pytest

from tests.support.links import Closed

OK = {"ok": True}
ADDRESSES = (f"203.0.113.{number}" for number in itertools.count(1))


async def sit(link):
    welcome = await link.join()
    assert (await link.call("create", '{"game":"toolbox"}'))["ok"]
    return welcome["token"]


def add(extra):
    return f'{{"action":"add","extra":{extra}}}'


async def test_a_message_of_the_largest_size_passes(way):
    async with way.link() as link:
        await sit(link)
        room = 65536 - len('429["act",' + add('""') + "]")
        await link.send(*['429["act",' + add(f'"{"x" * room}"') + "]"] * 10)
        assert [await link.until("439[") for _ in range(10)] == [[OK]] * 10


@pytest.mark.parametrize("size", [65537, 2_000_000])
async def test_a_larger_message_ends_the_link_by_name_and_keeps_the_seat(way, size):
    async with way.link() as link:
        token = await sit(link)
        # The server may hang up before all is sent.
        with suppress(Closed, aiohttp.ClientError, ConnectionError):
            await link.send('42["act","'.ljust(size - 2, "x") + '"]')
        assert await link.event("refused") == {
            "request": "",
            "error": "too_large",
            "message": "A message has at most 65536 bytes.",
        }
        await link.ending()
    async with way.link() as link:
        await link.join(token=token)
        assert (await link.event("room"))["phase"] == "playing"


async def test_depth_is_limited(way):
    async with way.link() as link:
        await sit(link)
        assert await link.call("act", add("[" * 31 + "]" * 31)) == OK
        for depth in (32, 30000):
            ack = await link.call("act", add("[" * depth + "]" * depth))
            assert (ack["error"], "32 deep" in ack["message"]) == ("bad_request", True)
        assert await link.call("act", add(json.dumps("[" * 100))) == OK


async def test_numbers_are_finite_and_exact(way):
    async with way.link() as link:
        await sit(link)
        assert await link.call("act", add(f"[{2**53},0.30000000000000004,1e-9]")) == OK
        for number in ("NaN", "-Infinity", "1e999", 2**53 + 1, "9" * 9000):
            ack = await link.call("act", add(number))
            assert (ack["error"], "2^53" in ack["message"]) == ("bad_request", True)


@pytest.mark.parametrize("value", ["nan", "inf"])
async def test_a_view_that_is_not_finite_is_an_error(way, value):
    async with way.client() as ann:
        await ann.call("create", {"game": "toolbox"})
        assert (await ann.act("spoil", value=value))["error"] == "game_error"
        assert [state["view"]["share"] for state in ann.all("state")] == [0]


async def test_odd_requests_are_refused_in_order_and_the_link_lives(way):
    async with way.link() as link:
        await sit(link)
        odd = ['["act"]', '["act",null]', '["act",7]', '["act",{"action":"add"},1]', '["act",{]']
        odd += ['["nonsense",{}]', '["say",{"text":"\\ud800"}]', "[5]"]
        await link.send('420["act",{"action":"add"}]', *(f"421{text}" for text in odd))
        assert await link.until("430[") == [OK]
        assert {(await link.until("431["))[0]["error"] for _ in odd} == {"bad_request"}
        await link.send('451-["act",{"action":"add","b":{"_placeholder":true,"num":0}}]', b"\x01")
        assert (await link.event("refused"))["request"] == "act"
        await link.send('422[ "act" , { "action" : "add" } ] ', '423["ping",null]')
        assert [await link.until(f"43{number}[") for number in (2, 3)] == [[OK], [OK]]


async def test_a_burst_passes_and_the_rest_is_refused_by_name(way):
    async with way.link() as link:
        await sit(link)
        await link.send(*['429["act",{"action":"add"}]'] * 1500)
        acks = [(await link.until("439["))[0] for _ in range(1500)]
        assert acks[:238] == [OK] * 238
        refused = [ack for ack in acks if ack != OK]
        assert {ack["error"] for ack in refused} == {"rate_limited"}
        assert "120 messages a second" in refused[0]["message"]
        while await link.call("ping") != OK:
            await asyncio.sleep(0.05)


async def test_a_flood_ends_the_link_and_the_match_of_the_flooder_alone(way):
    async with way.link() as link, way.client() as ann:
        await link.join()
        code = (await ann.call("create", {"game": "tictactoe"}))["code"]
        await link.call("join", json.dumps({"code": code}))
        with suppress(Closed, aiohttp.ClientError, ConnectionError):
            for _ in range(10):
                await link.send(*["6"] * 20000)
        room = await ann.next("room", lambda room: room["phase"] == "finished")
        assert (room["result"]["winners"], room["result"]["reason"]) == ([0], "forfeit")


async def test_names_and_chat_are_limited(way):
    async with way.link() as link:
        for length in (33, 60000):
            await link.send("40" + json.dumps({"name": "x" * length}))
            assert "at most 32 characters" in (await link.until("44"))["data"]["message"]
        assert (await link.join(name="é" * 32))["player"]["name"] == "é" * 32
        for length in (501, 60000):
            ack = await link.call("say", json.dumps({"text": "x" * length}))
            assert "at most 500 characters" in ack["message"]
    async with way.link() as link:
        await sit(link)
        await link.send(*["429" + json.dumps(["say", {"text": "é" * 500}])] * 200)
        errors = [(await link.until("439["))[0].get("error") for _ in range(200)]
        assert (errors[:5], set(errors)) == ([None] * 5, {None, "rate_limited"})


async def test_five_hundred_events_at_once_all_reach_a_stock_client(way):
    async with way.client() as ann:
        await ann.call("create", {"game": "toolbox"})
        assert await ann.act("burst", events=500) == OK
        assert [event["data"]["number"] for event in ann.all("event")] == list(range(1, 501))


async def test_a_client_that_stops_reading_is_cut_and_keeps_its_seat(way):
    async with way.link() as link, way.client() as ann:
        token = await sit(link)
        await ann.call("create", {"game": "toolbox"})
        burst = '42["act",{"action":"burst","args":{"events":10,"size":50000}}]'
        with suppress(Closed, aiohttp.ClientError, ConnectionError):
            for _ in range(100):
                await link.send(burst)
                assert await ann.act("add") == OK
        with suppress(aiohttp.ClientError, ConnectionError):
            assert len((await link.ending())[0]) < 500
    async with way.link() as link:
        await link.join(token=token)
        assert (await link.event("room"))["phase"] == "playing"


async def test_connections_from_one_address_are_limited(way):
    school, home = ({"X-Forwarded-For": next(ADDRESSES)} for _ in range(2))
    async with AsyncExitStack() as stack:
        links = [await stack.enter_async_context(way.link(school)) for _ in range(3)]
        with pytest.raises(Closed) as closed:
            await stack.enter_async_context(way.link(school))
        assert closed.value.code == 429
        for headers in (home, None, None, None, None):
            await stack.enter_async_context(way.link(headers))
        await links[0].send("1")
        await links[0].ending()
        await stack.enter_async_context(way.link(school))


async def test_a_page_of_another_origin_is_refused(way):
    with pytest.raises(Closed) as closed:
        async with way.link({"Origin": "https://elsewhere.test"}):
            pass
    assert closed.value.code == 403
    async with way.link({"Origin": way.server.url}) as link:
        assert await link.join()
