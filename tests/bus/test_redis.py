import asyncio

import pytest

from playhall.bus import BusError
from playhall.bus.redis import RedisBus
from tests.support.services import Redis, free_port


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


async def test_messages_arrive_in_order_and_only_at_their_node():
    sent = [b"%d" % n * (1 + n % 7 * 5000) for n in range(500)]
    with Redis() as redis:
        a, b, at_a, at_b = RedisBus(redis.url, 60), RedisBus(f"{redis.url}?protocol=3", 60), [], []
        async with b.running("b", at_b.append):
            async with a.running("a", at_a.append):
                for data in sent:
                    a.send("b", data)
                await until(lambda: len(at_b) == len(sent))
            assert (at_a, at_b) == ([], sent)


@pytest.mark.parametrize(("fail", "mend"), [("stop", "start"), ("pause", "resume")])
async def test_a_stopped_or_silent_redis_is_noticed_and_subscribed_to_again(fail, mend):
    with Redis() as redis:
        bus, heard = RedisBus(redis.url, 1), []
        async with bus.running("a", heard.append):
            getattr(redis, fail)()
            await until(lambda: bus.problem)
            assert f"127.0.0.1:{redis.port}" in bus.problem
            bus.send("a", b"dropped")
            getattr(redis, mend)()
            await until(lambda: bus.send("a", b"again") or heard)
            assert set(heard) == {b"again"}


async def test_an_absent_redis_is_one_sentence_without_the_password():
    with pytest.raises(BusError, match=r"^Redis at 127\.0\.0\.1:\d+ cannot be used") as raised:
        async with RedisBus(f"redis://:hunter2@127.0.0.1:{free_port()}").running("a", print):
            pass
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("url", ["127.0.0.1:1", "redis://:hun/ter2@127.0.0.1", "redis://?no=such"])
def test_a_url_that_cannot_be_read_is_explained(url):
    with pytest.raises(BusError, match="A Redis URL is"):
        RedisBus(url)
