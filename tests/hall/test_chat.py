"""Chat, typing and presence."""

import asyncio

import pytest

from playhall.cli import main
from playhall.hall.foyer.lobby import HISTORY
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual


def lines(visitor):
    return [chat["text"] for chat in visitor.all("chat")]


def roster(visitor, state):
    """Who is in the lobby, as a client works it out."""
    people = {person["id"]: person["name"] for person in state["people"]}
    for presence in visitor.all("presence"):
        for person in presence["left"]:
            people.pop(person["id"], None)
        people.update({person["id"]: person["name"] for person in presence["joined"]})
    return sorted(people.values())


async def test_lobby_chat_needs_no_subscription_and_stays_out_of_rooms(halls):
    async with halls() as hall:
        ann, bob = await visit(hall, "Ann"), await visit(hall, "Bob")
        host, guest = await seated(hall, "tictactoe")
        other, _ = await seated(hall, "tictactoe")
        await ann.do("say", text="in the lobby")
        assert [name for name, _ in ann.log[-2:]] == ["chat", "ack"]
        await host.do("say", text="in a room")
        await settle()
        assert lines(ann) == lines(bob) == ["in the lobby"]
        assert lines(host) == lines(guest) == ["in a room"]
        assert lines(other) == []
        assert bob.last("chat")["from"]["id"] == ann.id

        await guest.do("leave")
        await ann.do("say", text="welcome back")
        assert lines(guest)[-1] == "welcome back"


async def test_a_line_is_cleaned_and_bounded(halls):
    async with halls() as hall:
        ann = await visit(hall, "Ann")
        await ann.do("say", text=" <b>cafe\u0301</b>\r\n\x1b[2J ")
        assert lines(ann) == ["<b>café</b> \ufffd[2J"]
        await ann.do("say", text="x" * 500)
        for text in ("x" * 501, "x" * 60_000, " \n", "\u200b", 7):
            assert await ann.error("say", text=text) == "bad_request"
        assert len(lines(ann)) == 2


async def test_chat_is_limited_by_player_whatever_their_connection(halls):
    async with halls() as hall:
        ann, bob = await visit(hall, "Ann"), await visit(hall, "Bob")
        answers = await asyncio.gather(*(ann.send("say", text="hi") for _ in range(100)))
        assert [answer["ok"] for answer in answers] == [True] * 5 + [False] * 95
        assert "1 a second" in answers[-1]["message"]
        again = await visit(hall, token=ann.token)
        assert await again.error("say", text="hi") == "rate_limited"
        await bob.do("say", text="unharmed")
        for _ in range(10):
            await asyncio.sleep(1)
            await again.do("say", text="at the limit")


async def test_a_muted_player_is_heard_nowhere(halls, tmp_path):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        main(["players", "mute", ann.id, "--store", f"sqlite:///{tmp_path / 'hall.db'}"])
        await asyncio.sleep(3)
        await ann.do("typing")
        assert await ann.error("say", text="in a room") == "muted"
        await ann.do("leave")
        assert await ann.error("say", text="in the lobby") == "muted"
        assert bob.all("chat") == bob.all("typing") == []


async def test_a_newcomer_gets_the_recent_history(halls):
    async with halls(chat_burst=100) as hall:
        ann = await visit(hall, "Ann")
        for number in range(HISTORY + 5):
            await ann.do("say", text=str(number))
        state = await (await visit(hall, "Bob")).do("lobby")
        assert [chat["text"] for chat in state["history"]] == [
            str(number) for number in range(5, HISTORY + 5)
        ]


async def test_channels_are_bounded_and_fill_up_again(halls):
    async with halls(channel_size=3) as hall:
        people = [await visit(hall, f"P{n}") for n in range(7)]
        await people[0].do("say", text="hello")
        assert [bool(lines(person)) for person in people] == [True] * 3 + [False] * 4
        people[1].drop()
        state = await (await visit(hall, "New")).do("lobby")
        assert [person["name"] for person in state["people"]] == ["P0", "P2", "New"]
        assert state["online"] == 7


async def test_presence_is_coalesced_and_goes_only_to_watchers(halls):
    async with halls() as hall:
        ann, bob = await visit(hall, "Ann"), await visit(hall, "Bob")
        state = await ann.do("lobby")
        await asyncio.sleep(1)
        before = len(ann.all("presence"))
        crowd = [Visitor(hall, name=f"P{n}") for n in range(50)]
        Visitor(hall, name="Passer-by").drop()
        await asyncio.sleep(5)
        (presence,) = ann.all("presence")[before:]
        assert (presence["online"], len(presence["joined"]), presence["left"]) == (52, 50, [])
        assert bob.all("presence") == []

        for person in crowd[2:]:
            person.drop()
        await crowd[0].do("create", game="rps")
        await crowd[1].do("rename", name="Cy")
        await asyncio.sleep(1)
        assert roster(ann, state) == ["Ann", "Bob", "Cy"]

        await ann.do("lobby", watch=False)
        bob.drop()
        await asyncio.sleep(1)
        assert "Bob" in roster(ann, state)


async def test_someone_seen_only_in_an_ack_is_not_left_as_a_ghost(halls):
    async with halls() as hall:
        ann = await visit(hall, "Ann")
        bob = Visitor(hall, name="Bob")
        answer = ann.send("lobby")
        bob.drop()
        await asyncio.sleep(1)
        assert len(answer.result()["people"]) == 2
        assert roster(ann, answer.result()) == ["Ann"]


async def test_a_namesake_or_a_second_connection_removes_nobody(halls):
    async with halls() as hall:
        ann, twin, bob = [await visit(hall, name) for name in ("Ann", "Ann", "Bob")]
        state = await bob.do("lobby")
        twin.drop()
        await visit(hall, token=ann.token)
        await asyncio.sleep(1)
        assert roster(bob, state) == ["Ann", "Bob"]


async def test_typing_reaches_other_watchers_and_is_coalesced(halls):
    async with halls() as hall:
        ann, bob, cy = [await visit(hall, name) for name in ("Ann", "Bob", "Cy")]
        await ann.do("lobby")
        await bob.do("lobby")
        await asyncio.gather(*(ann.send("typing") for _ in range(100)))
        await asyncio.sleep(0.5)
        await ann.do("typing", typing=False)
        await asyncio.sleep(0.5)
        assert [notice["typing"] for notice in bob.all("typing")] == [True, False]
        assert ann.all("typing") == cy.all("typing") == []


async def test_typing_in_a_room_is_limited_but_its_end_always_arrives(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "rps")
        await asyncio.gather(*(ann.send("typing") for _ in range(100)))
        await ann.do("typing", typing=False)
        assert [notice["typing"] for notice in bob.all("typing")] == [True] * 5 + [False]
