import pytest

from playhall.store import history, leaderboards, players, ratings, replays, sanctions
from playhall.store.batch import Flag
from playhall.store.sanctions import Sanction
from tests.support.stores import finished, guest


@pytest.fixture(params=["in records", "folded"])
def read(request, store):
    def read(query, *args):
        if request.param == "folded":
            store.checkpoint()
        return store.read(query, *args)

    return read


def record(read, player):
    (game,) = read(history.profile, player).games
    return game


def counts(game):
    return game.wins, game.losses, game.draws


def test_a_profile_counts_wins_losses_draws_and_the_best_score(store, read):
    store.put(results=[finished(1, 1, "ann", "bob", scores={0: 9, 1: -2})])
    store.checkpoint()
    store.put(
        results=[
            finished(1, 2, "ann", "bob", winners=[], scores={0: 3, 1: -1}),
            finished(1, 3, "ann!", "bob", winners=[0, 1], scores={0: 99}),
            finished(1, 4, "ann", "bob", winners=[], reason="void", scores={0: 99}),
            finished(2, 1, "ann", "bot1"),
        ]
    )
    ann, bob = record(read, "ann"), record(read, "bob")
    assert (counts(ann), ann.best, ann.rating) == ((2, 1, 1), 9, None)
    assert (counts(bob), bob.best) == ((1, 1, 1), -1)
    assert read(history.profile, "bot1") is None


def test_ranked_results_change_ratings_in_order_and_draw_a_chart(store, read):
    first, second = (finished(1, n, "ann", "bob", ranked=True, ended=n) for n in (1, 2))
    changes = store.put(results=[first, second]).ratings
    (ann1, bob1), (ann2, _) = changes[1, 1], changes[1, 2]
    assert bob1.after < 1500 == ann1.before < ann1.after == ann2.before < ann2.after
    assert record(read, "ann").ratings == [(1, ann1.after), (2, ann2.after)]
    skills = read(ratings.skills, "duel", ["ann", "cy"])
    assert (skills["ann"].rating, skills["cy"].rating) == (ann2.after, 1500)
    assert read(history.page, "ann", None, None, 30).matches[0].rating == ann2


def test_casual_void_lone_and_bot_matches_touch_no_rating(store):
    receipt = store.put(
        results=[
            finished(1, 1, "ann", "bob"),
            finished(2, 1, "ann", "bob", ranked=True, reason="void", winners=[]),
            finished(3, 1, "ann", "bob", "bot1", ranked=True),
            finished(4, 1, "ann", ranked=True),
        ]
    )
    assert receipt.ratings == {}
    assert store.read(leaderboards.by_rating, "duel") == []
    assert record(store.read, "ann").rating is None


def test_history_pages_through_every_match_once_across_games_and_checkpoints(store, read):
    for n in range(1, 71):
        game = "duel" if n % 3 else "race"
        store.put(results=[finished(n % 4 + 1, n, "ann", "bob", game=game, ended=1000 + n // 2)])
        if n % 9 == 0:
            store.checkpoint()

    def walk(game):
        after = None
        while True:
            page = read(history.page, "ann", game, after, 30)
            yield from page.matches
            if page.next is None:
                return
            after = history.read_cursor(page.next)

    everything = list(walk(None))
    assert sorted(int(match.id.split("-")[1]) for match in everything) == list(range(1, 71))
    assert [m.ended for m in everything] == sorted((m.ended for m in everything), reverse=True)
    assert list(walk("race")) == [match for match in everything if match.game == "race"]


def test_leaderboards_leave_out_the_flagged_and_the_banned_but_not_the_muted(store, read):
    result = finished(
        *(1, 1, "ann", "bob", "cy", "di"),
        ranked=True,
        places={0: 1, 1: 2, 2: 3, 3: 4},
        scores={0: 8, 1: 6, 2: 4, 3: 2},
    )
    store.put(results=[result], flags=[Flag("ann", "duel", "too\0 fast\ud800")])
    store.write(sanctions.impose, [Sanction("bob", "mute", ""), Sanction("cy", "ban", "")])
    store.write(sanctions.impose, [Sanction("di", "ban", "", until=1.0)])
    for board in (leaderboards.by_rating, leaderboards.by_score):
        assert [line.name for line in read(board, "duel")] == ["Bob", "Di"]
    store.write(sanctions.lift, "ann", "flag")
    assert [line.id for line in read(leaderboards.by_rating, "duel")] == ["ann", "bob", "di"]


def test_a_new_high_score_enters_a_full_leaderboard(store, read, monkeypatch):
    monkeypatch.setattr(leaderboards, "SIZE", 2)
    store.put(results=[finished(1, 1, "ann", "bob", "cy", scores={0: 5, 1: 4, 2: 1})])
    store.checkpoint()
    store.put(results=[finished(1, 2, "cy", "ann", "di", scores={0: 7, 1: 6, 2: 0})])
    board = read(leaderboards.by_score, "duel")
    assert [(s.id, s.best, s.wins, s.losses) for s in board] == [("cy", 7, 1, 1), ("ann", 6, 1, 1)]


def test_an_erased_player_is_nameless_in_the_histories_of_others(store, read):
    store.put(saves=[(1, 1, None, b"a")], results=[finished(1, 1, "ann", "bob", ranked=True)])
    store.write(players.erase, "ann")
    (match,) = read(history.page, "bob", None, None, 30).matches
    assert (match.outcome, [seat.name for seat in match.seats]) == (
        "loss",
        ["Former player", "Bob"],
    )
    assert read(replays.load, "1-1", 30).finished.entrants[0].name == "Former player"
    assert [line.id for line in read(leaderboards.by_rating, "duel")] == ["bob"]
    assert read(history.profile, "ann") is None


def test_names_are_stored_as_text(store, read):
    name = "'); DROP TABLE players; -- %(x)s ? <given>"
    store.put(guests=[guest("eve", name)])
    assert read(history.profile, "eve").player.name == name


@pytest.mark.parametrize("text", ["", "1", "1-2", "-1", "x-1", "f" * 16 + "-1", "1-" + "9" * 30])
def test_an_unknown_match_has_no_replay(store, text):
    store.put(saves=[(1, 1, None, b"a"), (1, 2, None, b"b")], results=[finished(1, 1, "ann")])
    assert store.read(replays.load, text, 30) is None


def test_results_that_come_after_an_erasure_leave_no_rows_of_that_player(store):
    store.put(results=[finished(1, 1, "ann", "bob")])
    store.write(players.erase, "ann")
    store.put(results=[finished(2, 1, "ann!", "bob", winners=[1], ranked=True)])
    store.checkpoint()
    for table in ("plays", "tallies", "ratings", "rating_changes"):
        assert store.count(f"{table} WHERE player = 'ann'") == 0
        assert store.count(f"{table} WHERE player = 'bob'") == 1
