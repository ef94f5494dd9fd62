from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.docs import blocks
from tests.support.server import Server
from tests.web.steps import open_room, say

# Notes in `drawn` where the arena's page puts each square: the others first, one's own last.
SPY = """() => {
    const pen = CanvasRenderingContext2D.prototype;
    const { translate, clearRect } = pen;
    pen.clearRect = function (...all) { window.drawn = []; clearRect.apply(this, all); };
    pen.translate = function (x, y) { drawn.push({x, y}); translate.call(this, x, y); };
    window.frame = () => new Promise(requestAnimationFrame);
    window.key = (type, code) => dispatchEvent(new KeyboardEvent(type, {code}));
}"""

# A match on a clock of its own: a square that obeys `steer` at 180 px/s, `trip` ms there and back.
SIMULATION = """async ({trip, jitter, sendEvery, blockedAt}) => {
    const { Match, interpolate, predict } = await import("/sdk/playhall.js");
    let now = 0, seed = 1, x = 0, dx = 0, last_id = 0, sent = "";
    performance.now = () => now;
    const up = [], down = [];
    const post = (link, message) => {
      seed = (seed * 48271) % 2147483647;
      link.push({at: now + trip / 2 + (jitter * seed) / 2147483647, message});
    };
    const take = (link) => link[0]?.at <= now && link.shift().message;
    const client = {lastAct: 0, on() {}, act: (_, args) => post(up, [++client.lastAct, args.dx])};
    const room = {you: 0, phase: "playing", seats: []};
    const match = new Match(room, {v: 0, time: 0, view: [{x, y: 0}]}, client);
    const seen = interpolate(match, {entities: (view) => view});
    const own = predict(match, {
      action: "steer", input: {dx: 0}, entity: (view) => view[0],
      step: (me, input, dt) => (me.x += input.dx * 180 * dt),
    });
    const frames = [];
    for (let tick = 1; tick <= 360; tick++) {
      now = (tick * 1000) / 60;
      for (let input; (input = take(up)); ) [last_id, dx] = input;
      x = Math.min(x + 3 * dx, blockedAt);
      if (tick % sendEvery === 0 && sent !== (sent = `${x} ${last_id}`)) {
        post(down, {v: tick, time: now / 1000, last_id, view: [{x, y: 0}]});
      }
      for (let state; (state = take(down)); ) match.show(room, state);
      frames.push({own: own.sample(now).x, seen: seen.sample(now)[0].x, real: x});
      if (tick === 60 || tick === 240) own.send({dx: tick === 60 ? 1 : 0});
    }
    return frames;
}"""


@pytest.fixture(scope="module")
def server():
    with Server("--latency", 150) as running:
        yield running


def enter(page):
    expect(page.locator("canvas")).to_be_visible()
    page.evaluate(SPY)
    page.wait_for_function("() => window.drawn?.length")
    return page


def simulate(browser, server, **network):
    page = browser.open(server.url + "/healthz")
    usual = {"trip": 150, "jitter": 0, "sendEvery": 1, "blockedAt": 10_000}
    return page.evaluate(SIMULATION, usual | network)


def steps(frames, who):
    return [b[who] - a[who] for a, b in pairwise(frames)]


def test_at_150_ms_ones_own_square_answers_within_two_frames_and_others_glide(browser, server):
    ann = browser.open(server.url)
    link = open_room(ann, "Arena", {"Updates a second": 10, "Gems": 0})
    enter(ann)
    expect(ann.locator(".ping")).to_contain_text("Ping")
    assert int(ann.locator(".ping").inner_text().split()[1]) >= 150
    moved = ann.evaluate("""async () => {
        await frame();
        const {x} = drawn[0];
        const [code, sign] = x < 400 ? ["KeyD", 1] : ["KeyA", -1];
        key("keydown", code);
        await frame();
        await frame();
        key("keyup", code);
        return (drawn[0].x - x) * sign;
    }""")
    assert moved > 0

    watcher = enter(browser.open(link + "?watch"))
    ann.evaluate("""() => void setInterval(() => {
        const {x} = drawn[0];
        if (x < 20 || !window.going) key("keyup", "KeyA"), key("keydown", (window.going = "KeyD"));
        if (x > 730) key("keyup", "KeyD"), key("keydown", "KeyA");
    }, 20)""")
    # At 10 updates a second, only interpolation moves a square in each of 20 frames.
    watcher.wait_for_function(
        """() => {
            const {x} = drawn[0];
            window.run = x === window.before ? 0 : (window.run ?? 0) + 1;
            window.before = x;
            return run >= 20;
        }""",
        polling="raf",
    )


@pytest.mark.parametrize(("every", "jitter"), [(1, 0), (3, 0), (1, 40), (3, 40)])
def test_movement_is_even_and_ends_where_the_server_has_it(browser, server, every, jitter):
    frames = simulate(browser, server, sendEvery=every, jitter=jitter)
    assert steps(frames, "own")[59] == pytest.approx(3)
    assert all(1.5 < step < 4.5 for step in steps(frames, "own")[59:239])
    assert all(2.5 < step < 3.5 for step in steps(frames, "seen")[120:235])
    assert min(steps(frames, "seen")) >= 0
    assert frames[-1]["own"] == pytest.approx(frames[-1]["real"], abs=0.01)
    assert frames[-1]["seen"] == frames[-1]["real"]


def test_a_wrong_prediction_stays_near_and_is_put_right_without_a_jump(browser, server):
    frames = simulate(browser, server, blockedAt=90)
    assert max(frame["own"] for frame in frames) < 90 + 50
    assert max(map(abs, steps(frames, "own"))) < 10
    assert frames[-1]["own"] == pytest.approx(90, abs=0.01)


def test_a_drag_steers_and_typing_in_the_chat_does_not(browser, server):
    page = browser.open(server.url, PHONE)
    open_room(page, "Arena")
    start = enter(page).evaluate("drawn[0]")
    page.get_by_label("Message", exact=True).press_sequentially("wasd", delay=30)
    say(page, "wasd")
    expect(page.get_by_role("log")).to_contain_text("wasd")
    assert page.evaluate("drawn[0]") == start

    touch = page.context.new_cdp_session(page)
    for kind, y in ("touchStart", 400), ("touchMove", 460 if start["y"] < 300 else 340):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}]})
    page.wait_for_function("(y) => Math.abs(drawn[0].y - y) > 100", arg=start["y"])
    assert page.evaluate("drawn[0].x") == start["x"]


def test_the_manuals_realtime_page_draws_the_arena(browser, server):
    page = browser.open(server.url)
    source = blocks("docs/browser.md", "js")[1]
    page.route("**/arena.js", lambda r: r.fulfill(body=source, content_type="text/javascript"))
    open_room(page, "Arena")
    page.wait_for_function("""() => document.querySelector("canvas")
        ?.getContext("2d").getImageData(0, 0, 800, 600).data.some(Boolean)""")
