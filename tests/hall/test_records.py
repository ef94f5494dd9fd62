import asyncio

import pytest
from msgspec import Struct

from playhall import Context, Game, Seat, action
from playhall.hall.hooks import Credentials, Hooks, User
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual


async def win(first, second):
    for player, cell in zip([first, second] * 3, [0, 3, 1, 4, 2], strict=False):
        await player.act("place", cell=cell)


async def forfeit(hall):
    ann, bob = await seated(hall, "tictactoe")
    await ann.do("leave")
    return bob.room["match"]


async def test_a_result_is_in_the_profile_and_history_at_once(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        await win(ann, bob)
        (record,) = (await bob.do("profile", player=ann.id.upper()))["games"]
        assert (record["game"], record["wins"], record["rating"]) == ("tictactoe", 1, None)
        (match,) = (await bob.do("history", game="TicTacToe"))["matches"]
        assert (match["id"], match["outcome"]) == (bob.room["match"], "loss")
        assert (await bob.do("history", game="rps"))["matches"] == []
        assert (await bob.do("leaderboard", game="tictactoe"))["standings"] == []


async def test_bad_questions_are_refused_and_an_address_has_a_limit(halls):
    async with halls(address_requests=4) as hall:
        ann = Visitor(hall, "a")
        assert (await ann.do("profile"))["games"] == []
        assert await ann.error("profile", player="\0") == "not_found"
        assert await ann.error("history", after="nan_1-1") == "bad_request"
        assert await ann.error("leaderboard", game="chess") == "unknown_game"
        assert await ann.error("profile") == "rate_limited"


async def test_on_result_gets_each_match_once_with_the_host_s_own_user_ids(halls):
    reports = []

    async def authenticate(credentials):
        return User(credentials.auth["user"], "Someone")

    async def on_result(report):
        reports.append(report)

    hooks = Hooks(authenticate=authenticate, on_result=on_result)
    async with halls(hooks=hooks) as hall:
        ann, bob = [await visit(hall, credentials=Credentials({"user": u}, {}, None)) for u in "ab"]
        await bob.do("join", code=(await ann.do("create", game="tictactoe"))["code"])
        await win(ann, bob)
        await settle()
        (report,) = reports
        assert (report.id, report.code) == (ann.room["match"], ann.room["code"])
        assert [(p.user, p.outcome) for p in report.players] == [("a", "win"), ("b", "loss")]
    async with halls(hooks=hooks):
        await asyncio.sleep(5)
    assert len(reports) == 1


async def test_a_failing_or_hanging_on_result_is_tried_again_and_holds_up_no_other(halls):
    calls = []

    async def on_result(report):
        calls.append(report.id)
        if len(calls) == 1:
            await asyncio.sleep(999)
        if len(calls) == 2:
            raise OSError("The database is down.")

    async with halls(hooks=Hooks(on_result=on_result), job_timeout=10) as hall:
        hung, failed = await forfeit(hall), await forfeit(hall)
        await asyncio.sleep(60)
    assert calls == [hung, failed, failed, hung]


async def test_a_delivery_that_a_stop_cuts_short_is_made_after_the_restart(halls):
    calls = []

    async def on_result(report):
        calls.append(report.id)
        await asyncio.sleep(5)

    async with halls(hooks=Hooks(on_result=on_result)) as hall:
        match = await forfeit(hall)
        await settle()
    async with halls(hooks=Hooks(on_result=on_result)):
        await asyncio.sleep(20)
    assert calls == [match, match]


async def test_thrown_rematches_stop_paying_after_five_matches(halls):
    async with halls() as hall:
        pair = [await visit(hall, name) for name in ("Ann", "Bob")]
        for player in pair:
            await player.do("queue", game="rps", ranked=True)
        await settle()
        ann, bob = pair
        for number in range(1, 8):
            assert (ann.room["phase"], ann.room["ranked"]) == ("playing", number <= 5)
            for _ in range(3):
                await ann.act("throw", hand="rock")
                await bob.act("throw", hand="scissors")
            for player in pair:
                await player.do("rematch", accept=True)
            await settle()
        best, _ = (await ann.do("leaderboard", game="rps"))["standings"]
        assert (best["name"], best["wins"], round(best["rating"])) == ("Ann", 5, 2011)
        assert ann.room["series"]["matches"] == 7


class Harvest(Game):
    name = "harvest"
    seats = 1

    class Options(Struct):
        fields: int = 1

    @action
    def reap(self, ctx: Context[Options], seat: Seat) -> None:
        ctx.finish(winners=[seat], scores={seat: 10 * ctx.options.fields})

    def view(self, seat: Seat | None) -> None:
        return None


async def test_only_a_match_with_the_default_options_sets_a_best_score(halls):
    async def check(hall):
        asker = await visit(hall)
        board = (await asker.do("leaderboard", game="harvest", by="score"))["standings"]
        assert {line["id"]: line["best"] for line in board} == {plain.id: 10, explicit.id: 10}
        (record,) = (await asker.do("profile", player=generous.id))["games"]
        assert (record["wins"], record["best"]) == (1, None)

    async with halls(Harvest) as hall:
        (plain,) = await seated(hall, "harvest", 1)
        (explicit,) = await seated(hall, "harvest", 1, fields=1)
        (generous,) = await seated(hall, "harvest", 1, fields=100)
        for player in (plain, explicit, generous):
            await player.act("reap")
        await check(hall)
    async with halls(Harvest) as hall:
        await check(hall)
