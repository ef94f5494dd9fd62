import asyncio
from functools import partial

import httpx
import pytest
from starlette.applications import Starlette

from playhall import Game, Seat, Secret, action
from playhall.hall.players import replays
from playhall.server.access import ADDRESS
from playhall.server.routes import api
from tests.support.hall import visit

pytestmark = pytest.mark.virtual


class Notes(Game):
    name = "notes"
    seats = (2, 3)
    late_join = True
    spectators = True

    notes: Secret[dict[Seat, str]] = {}
    count: int = 0

    @action
    def write(self, ctx, seat, text: str):
        self.notes[seat] = text
        self.count += 1

    @action
    def end(self, ctx, seat):
        ctx.finish(winners=[seat])

    def on_leave(self, ctx, seat):
        self.notes.pop(seat, None)

    def view(self, seat):
        return {"note": self.notes.get(seat), "count": self.count}


async def get(hall, path, who=None, headers=None, **query):
    app = Starlette(routes=api.routes(hall))

    async def direct(scope, receive, send):
        await app({**scope, ADDRESS: None}, receive, send)

    headers = headers or ({"Authorization": f"Bearer {who.token}"} if who else {})
    async with httpx.AsyncClient(transport=httpx.ASGITransport(direct)) as client:
        return await client.get(f"http://hall/api/{path}", params=query, headers=headers)


async def playing(hall, private=False):
    ann, bob = await visit(hall, "Ann"), await visit(hall, "Bob")
    await bob.do("join", code=(await ann.do("create", game="notes", private=private))["code"])
    await ann.do("start")
    await ann.act("write", text="ann's secret")
    await bob.act("write", text="bob's secret")
    return ann, bob, partial(get, hall, f"replays/{ann.room['match']}")


def notes(response):
    return [frame["view"]["note"] for frame in response.json()["frames"]]


async def test_a_player_sees_their_own_seat_and_a_stranger_the_spectators(halls):
    async with halls(Notes) as hall:
        ann, _, replay = await playing(hall)
        await ann.act("end")
        own = await replay(ann)
        assert notes(own) == [None, "ann's secret", "ann's secret"]
        assert "bob's" not in own.text
        assert [seat["name"] for seat in own.json()["seats"]] == ["Ann", "Bob"]
        assert (own.json()["seat"], own.json()["result"]["winners"]) == (0, [0])
        for watched in (
            await replay(),
            await replay(await visit(hall)),
            await replay(ann, spectate=1),
            await replay(headers={"Authorization": "Basic YTpi"}),
        ):
            assert (watched.json()["seat"], notes(watched)) == (None, [None] * 3)


async def test_there_is_no_replay_before_the_end_nor_of_a_rematch_under_way(halls):
    async with halls(Notes) as hall:
        ann, bob, replay = await playing(hall)
        assert (await replay(ann)).status_code == 404
        await ann.act("end")
        for player in (ann, bob):
            await player.do("rematch", accept=True)
        await ann.act("write", text="newer")
        assert "newer" not in (await replay(ann)).text
        assert (await get(hall, f"replays/{ann.room['match']}", ann)).status_code == 404


async def test_two_who_had_one_seat_each_see_only_their_own_time_in_it(halls):
    async with halls(Notes) as hall:
        ann, bob, replay = await playing(hall)
        await asyncio.sleep(1)
        await bob.do("leave")
        cy = await visit(hall, "Cy")
        assert (await cy.do("join", code=ann.room["code"]))["seat"] == 1
        await asyncio.sleep(1)
        await cy.act("write", text="cy's secret")
        await ann.act("end")
        assert set(notes(await replay(bob))) == {None, "bob's secret"}
        assert set(notes(await replay(cy))) - {None} == {"cy's secret"}
        assert (await replay(bob)).json()["seats"][1]["name"] == "Bob"
        assert (await replay(ann)).json()["seats"][1]["name"] == "Cy"


async def test_a_private_match_is_as_good_as_unknown_to_strangers(halls):
    async with halls(Notes) as hall:
        ann, _, replay = await playing(hall, private=True)
        await ann.act("end")
        unknown = await get(hall, "replays/1-1")
        for answer in (await replay(), await replay(await visit(hall), spectate=1)):
            assert (answer.status_code, answer.text) == (404, unknown.text)
        assert (await replay(ann, spectate=1)).status_code == 200


async def test_a_game_without_spectators_is_replayed_only_from_ones_seat(halls):
    class Closed(Notes):
        spectators = False

    async with halls(Closed) as hall:
        ann, _, replay = await playing(hall)
        await ann.act("end")
        answers = [await replay(), await replay(ann, spectate=1), await replay(ann)]
        assert [answer.status_code for answer in answers] == [403, 403, 200]


async def test_bad_requests_are_refused_by_name(halls):
    async with halls(Notes) as hall:
        ann, _, replay = await playing(hall)
        await ann.act("end")
        assert (await replay(headers={"Authorization": "Bearer no"})).status_code == 401
        for query in ({"from": "-1"}, {"from": "9" * 5000}, {"spectate": "yes"}):
            assert (await replay(**query)).json()["error"] == "bad_request"
        assert (await get(hall, "replays/" + "f" * 16 + "-1")).status_code == 404
        assert (await replay(**{"from": 99})).json()["frames"] == []


async def test_an_old_match_is_migrated_and_its_rules_are_not_run_again(halls):
    class Newer(Game):
        name = "notes"
        version = 2
        spectators = True
        written: int = 0

        @classmethod
        def migrate(cls, state, version):
            return {"written": state["count"]}

        def view(self, seat):
            return self.written

    class Unmigrated(Newer):
        version = 1

    async with halls(Notes) as hall:
        ann, _, _ = await playing(hall)
        await ann.act("end")
    path = f"replays/{ann.room['match']}"
    async with halls(Newer) as hall:
        assert [frame["view"] for frame in (await get(hall, path)).json()["frames"]] == [0, 1, 2]
    async with halls(Unmigrated) as hall:
        assert "changed too much" in (await get(hall, path)).json()["message"]


@pytest.mark.parametrize(("limit", "value"), [("PAGE_STEPS", 4), ("PAGE_BYTES", 80)])
async def test_a_long_match_comes_in_pages(halls, monkeypatch, limit, value):
    monkeypatch.setattr(replays, limit, value)
    async with halls(Notes) as hall:
        ann, _, replay = await playing(hall)
        for number in range(10):
            await ann.act("write", text=str(number))
        await ann.act("end")
        counts, start = [], 0
        while start is not None:
            page = (await replay(**{"from": start})).json()
            assert len(page["frames"]) <= 4
            counts += [frame["view"]["count"] for frame in page["frames"]]
            start = page["next"]
        assert list(dict.fromkeys(counts)) == list(range(13))


async def test_no_replay_is_kept_when_retention_is_off(halls):
    async with halls(Notes, replay_days=0) as hall:
        ann, _, replay = await playing(hall)
        await ann.act("end")
        assert (await replay(ann)).status_code == 404


async def test_the_schema_has_a_games_actions_options_events_and_view(halls):
    async with halls() as hall:
        schema = (await get(hall, "games/tictactoe/schema")).json()
        assert (await get(hall, "games/chess/schema")).status_code == 404
    parts = schema["properties"]
    assert parts["actions"]["properties"] == {"place": {"$ref": "#/$defs/Place"}}
    assert (parts["view"], parts["events"]["properties"]) == ({"$ref": "#/$defs/Board"}, {})
    assert schema["$defs"]["Place"]["properties"]["cell"]["maximum"] == 8
    assert schema["$defs"]["Options"]["properties"]["turn_seconds"]["default"] == 90


async def test_a_view_that_raises_is_the_servers_fault(halls, monkeypatch):
    async with halls(Notes) as hall:
        ann, _, replay = await playing(hall)
        await ann.act("end")
        monkeypatch.setattr(Notes, "view", lambda self, seat: 1 / 0)
        response = await replay(ann)
        assert (response.status_code, response.json()["error"]) == (500, "game_error")
