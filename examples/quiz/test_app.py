"""The whole app under uvicorn, with a host screen and three phones in Chromium."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, chromium
from tests.support.docs import ROOT
from tests.support.server import Server

SERVE = """
import socket, uvicorn
listener = socket.create_server(("127.0.0.1", 0))
print(f"Playhall is at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config("examples.quiz.app:app", log_level="warning")).run([listener])
"""
HOST_ONE_QUESTION = """async () => {
    const { connect } = await import("/play/sdk/playhall.js");
    const body = { game: "quiz", screen: true, options: { rounds: 1, seconds: 120 } };
    return (await connect({ storage: false }).request("create", body)).code;
}"""
PACKS = json.loads(Path(__file__).with_name("questions.json").read_text())
QUESTIONS = {each["text"]: each for pack in PACKS.values() for each in pack}


def log_in(page, name, password="correct horse"):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Enter").click()
    return page


def answer(page, rightly):
    expect(page.get_by_text("Question 1 of 1")).to_be_visible()
    right = QUESTIONS[page.locator(".quiz h2").inner_text()]["right"]
    page.locator(".quiz .choices button").nth(right if rightly else right - 1).click()


def test_a_quiz_night_unlocks_things_for_the_next_match():
    with (
        Server(command=("-c", SERVE), env={"PYTHONPATH": str(ROOT)}) as server,
        chromium() as browser,
    ):
        screen = log_in(browser.open(server.url, DESKTOP), "Host")
        expect(screen.get_by_text("Hello, Host")).to_be_visible()
        code = screen.evaluate(HOST_ONE_QUESTION)
        screen.get_by_role("button", name="Host a quiz").click()
        expect(screen).to_have_url(re.compile(f"/play/r/{code}"))

        ann = log_in(browser.open(screen.url, PHONE), "Ann")
        expect(screen.get_by_text("Ann").first).to_be_visible()
        bob = log_in(browser.open(screen.url, PHONE), "ANN", "not her password")
        expect(bob.get_by_role("alert")).to_contain_text("That name is taken")
        log_in(bob, "<b>Bob")
        screen.get_by_role("button", name="Start now").click()
        answer(ann, rightly=True)
        expect(screen.get_by_text("1 of 2 have answered.")).to_be_visible()

        late = log_in(browser.open(screen.url, PHONE), "Lee")
        answer(late, rightly=True)
        expect(screen.locator(".quiz").get_by_text("<b>Bob")).to_be_visible()
        answer(bob, rightly=False)
        expect(ann.get_by_text("Right!")).to_be_visible()

        home = browser.open(server.url, beside=ann)
        home.wait_for_function(
            """() => {
                fetch("/api/me").then((got) => got.json()).then((me) => (window.me = me));
                return window.me?.unlocks.join() === "space,double";
            }""",
            polling=200,
        )
        home.close()
        for page in (ann, bob, late):
            page.get_by_role("button", name="Rematch").click()
        expect(ann.get_by_label("Count this answer twice")).to_be_visible()
        expect(bob.get_by_text("0 of 3 have answered.")).to_be_visible()
        expect(bob.get_by_label("Count this answer twice")).to_be_hidden()
        assert "Traceback" not in server.log
