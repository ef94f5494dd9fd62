from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.docs import blocks
from tests.support.server import Server
from tests.web.steps import follow, game, open_room, play, press, showing, verdict

MANUAL = "docs/browser.md"


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    """The manual's game, in a folder that also holds what must stay private."""
    folder = tmp_path_factory.mktemp("race")
    (folder / "assets").mkdir()
    files = {
        "race.py": blocks(MANUAL, "python")[0],
        "race.js": blocks(MANUAL, "js")[0],
        "race.css": ".page p { color: rgb(1, 2, 3) }",
        "assets/map.json": "{}",
        **dict.fromkeys(["answers.json", "other.js", "assets/tool.py", "assets/.draft.js"], ""),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "assets/link.json").symlink_to(folder / "answers.json")
    with Server(folder / "race.py") as server:
        yield server


def status_of(server, path):
    """Sends the path as it is, where a client library would resolve its dots."""
    connection = HTTPConnection("127.0.0.1", server.port)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    finally:
        connection.close()


def test_only_a_games_web_files_are_served(race):
    public = ["race.js", "race.css", "assets/map.json"]
    private = [
        *("race.py", "race.svg", "answers.json", "other.js", "assets/", "assets/tool.py"),
        *("assets/.draft.js", "assets/link.json", "assets/../answers.json", "assets/%00.js"),
        *("assets/%2e%2e/answers.json", "assets/" + "x" * 999 + ".js", "../other/race.js"),
    ]
    served = [name for name in public + private if status_of(race, f"/games/race/{name}") != 404]
    assert served == public
    assert status_of(race, "/static/__init__.py") == 404
    assert status_of(race, "/static/../games/rps.js") == 404


def test_files_are_revalidated_and_pages_have_a_strict_policy(race):
    first = httpx.get(race.url + "/sdk/playhall.js")
    assert first.headers["content-type"].startswith("text/javascript")
    assert first.headers["cache-control"] == "no-cache"
    again = httpx.get(first.url, headers={"if-none-match": first.headers["etag"]})
    assert again.status_code == 304
    policy = httpx.get(race.url + "/r/ABC").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "'unsafe-" not in policy


def test_a_qr_code_is_made_for_a_rooms_link_only(race):
    def ask(link):
        return httpx.get(race.url + "/qr.svg", params={"link": link})

    assert "<svg" in ask("http://192.168.1.2:8000/fun/r/ABCDE").text
    assert {ask(link).status_code for link in ("", "hello", f"http://{'x' * 999}/r/A")} == {400}


def test_the_manuals_game_gets_the_site_its_style_and_replays(browser, race):
    ann = browser.open(race.url)
    browser.open(open_room(ann, "Race"))
    for _ in range(3):
        press(ann, "Run")
    expect(verdict(ann)).to_have_text("You won!")
    expect(ann.locator(".page p").first).to_have_css("color", "rgb(1, 2, 3)")
    follow(ann, "Replay")
    press(ann, "Step forward")
    expect(ann.locator(".page p").first).to_contain_text(": 1")
    expect(ann.get_by_role("button", name="Run")).to_be_disabled()


def test_a_game_without_a_page_is_played_through_forms(browser, authored):
    page = browser.open(authored.url)
    open_room(page, "Counting", {"Count to": 5})
    page.get_by_label("Mood").select_option("wild")
    page.get_by_label("Text").fill("hi")
    page.get_by_label("Loud").check()
    page.get_by_label("Cards").fill("[1,")
    press(page, "Describe")
    expect(page.get_by_text("Cards is not valid JSON.")).to_be_visible()
    page.get_by_label("Cards").fill("[1, 2]")
    press(page, "Describe")
    expect(page.get_by_label("View")).to_contain_text("wild hi True [1, 2] None")

    page.get_by_label("Amount").fill("13")
    with showing(page, "Not thirteen."):
        press(page, "Add")
    page.get_by_label("Amount").fill("5")
    press(page, "Add")
    expect(verdict(page)).to_have_text("You won!")


def test_a_broken_page_says_so(browser, authored):
    page = browser.open(authored.url)
    press(game(page, "Broken"), "Play")
    expect(page.get_by_text("This game's page failed: No dice.")).to_be_visible()


def test_the_site_works_mounted_under_a_prefix(browser):
    with Server(command=[Path(__file__).with_name("games") / "mounted.py"]) as server:
        ann = browser.open(server.url + "/fun/games")
        link = open_room(ann, "Tic-tac-toe")
        assert link.startswith(server.url + "/fun/games/r/")
        expect(ann.get_by_label("Link")).to_have_value(link)
        play(ann, browser.open(link), [0, 3, 1, 4, 2])
        follow(ann, "Replay")
        ann.wait_for_url("**/fun/games/replays/*")
        ann.reload()
        expect(ann.locator(".board")).to_be_visible()
