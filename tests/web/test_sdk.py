import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.docs import blocks
from tests.support.server import Server
from tests.web.steps import cell, game, press

HERE = Path(__file__).parent
STOCK = HERE / "node_modules/socket.io-client/dist/socket.io.js"

PRELUDE = """
const { connect, fill, h } = await import("/sdk/playhall.js");
const next = (emitter, name, where = () => true) =>
  new Promise((resolve) => emitter.on(name, (payload) => where(payload) && resolve(payload)));
const outcome = (promise) => promise.then(() => "ok", (refusal) => refusal.code);
const sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(url) { super(url); sockets.push(this); }
};
"""


def run(browser, server, script, *, stock=False):
    page = browser.open(server.url + "/healthz")
    if stock:
        if not STOCK.exists():
            pytest.skip("socket.io-client is missing. Run `npm install` in tests/web.")
        script = f"window.eval({json.dumps(STOCK.read_text(encoding='utf-8'))}); {script}"
    return page.evaluate(f"async () => {{ {PRELUDE} {script} }}")


@pytest.mark.parametrize(
    "options",
    ["{}", "{transports: ['polling']}", "{socket: io({autoConnect: false})}"],
    ids=["websocket", "polling", "stock"],
)
def test_acts_arrive_in_order_and_refusals_have_codes(browser, authored, options):
    script = f"""
        const hall = connect({options});
        await hall.request("create", {{game: "counting"}});
        const acts = [1, 13, 2, -1, 97, 1].map((amount) => outcome(hall.act("add", {{amount}})));
        return [await Promise.all(acts), hall.view.total, await hall.ping() > 0];
    """
    outcomes = ["ok", "illegal", "ok", "bad_request", "ok", "wrong_phase"]
    assert run(browser, authored, script, stock="io(" in options) == [outcomes, 100, True]


def test_it_polls_where_websockets_do_not_get_through(browser, authored):
    script = """
        window.WebSocket = class extends WebSocket {
          constructor(url) { super(url.replace("socket.io", "blocked")); }
        };
        const hall = connect();
        await hall.request("create", {game: "counting"});
        return hall.view.total;
    """
    assert run(browser, authored, script) == 0


@pytest.mark.parametrize(
    "options",
    [
        "{transports: ['websocket']}",
        "{socket: io({autoConnect: false, transports: ['websocket']})}",
    ],
    ids=["own", "stock"],
)
def test_an_act_whose_ack_is_lost_applies_once(browser, authored, options):
    script = f"""
        const hall = connect({options});
        await hall.request("create", {{game: "counting"}});
        const socket = sockets.at(-1);
        socket.onmessage = ({{data}}) => data.startsWith("43") && socket.close();
        const [lost, unknown] = [hall.act("add", {{amount: 1}}), outcome(hall.request("ping"))];
        await next(hall, "status", (status) => status === "reconnecting");
        await hall.act("add", {{amount: 10}});
        return [await lost, await unknown, hall.view.total];
    """
    again = {"ok": True, "duplicate": True}
    assert run(browser, authored, script, stock="io(" in options) == [again, "disconnected", 11]


def test_ids_go_on_from_the_seats_last_and_a_replaced_client_stays_away(browser, authored):
    script = """
        const first = connect({storage: false});
        await first.request("create", {game: "counting"});
        await first.act("add", {amount: 1});
        const closed = next(first, "status", (status) => status === "closed");
        const second = connect({token: first.token});
        await next(second, "status");
        await second.act("add", {amount: 1});
        await closed;
        return [second.view.total, await outcome(first.ping())];
    """
    assert run(browser, authored, script) == [2, "replaced"]


def test_a_given_bad_token_is_refused_and_a_remembered_one_is_replaced(browser, authored):
    script = """
        const refused = await outcome(connect({token: "stale"}).ping());
        sessionStorage.setItem(`playhall ${location.origin}/socket.io/`, "stale");
        const hall = connect({name: "Ann"});
        await next(hall, "expired");
        await hall.ping();
        return [refused, hall.player.name];
    """
    assert run(browser, authored, script) == ["bad_token", "Ann"]


def test_heartbeats_need_no_timers_and_a_seat_lost_while_away_is_told(browser):
    script = """
        const hall = connect({transports: ["websocket"]});
        await hall.request("create", {game: "counting"});
        const socket = sockets.at(-1);
        const timers = { setTimeout, setInterval, requestAnimationFrame };
        for (const name in timers) window[name] = () => 0;
        let beats = 0;
        await new Promise((resolve) => socket.addEventListener("message", ({data}) => {
          if (data === "2" && ++beats === 10) resolve();
        }));
        const kept = await outcome(hall.act("add", {amount: 1}));
        Object.assign(window, timers);

        socket.onmessage = null;
        const twin = connect({token: hall.token, storage: false});
        const onclose = socket.onclose;
        socket.onclose = null;
        await twin.request("leave");
        twin.close();
        const late = outcome(hall.act("add", {amount: 1}));
        onclose();
        const { reason } = await next(hall, "left");
        return [kept, reason, hall.room, await late];
    """
    with Server(HERE / "games/counting.py", "--ping-interval", 0.05) as server:
        assert run(browser, server, script) == ["ok", "timeout", None, "wrong_phase"]


def test_a_redraw_keeps_focus_and_typed_text_and_takes_new_handlers(browser, authored):
    script = """
        const clicks = [];
        const canvas = h("canvas", {keep: true});
        const draw = (n) => fill(
          document.body,
          n > 1 ? canvas : h("canvas"),
          h("p", h("input"), h("button", {onclick: () => clicks.push(n), id: n > 1 ? null : "a"})),
          ["<b>", n, null, false],
        );
        draw(1);
        const input = document.querySelector("input");
        input.focus();
        input.value = "typed";
        draw(2);
        document.querySelector("button").click();
        return [document.activeElement.value, clicks, canvas.isConnected, document.body.innerHTML];
    """
    markup = "<canvas></canvas><p><input><button></button></p>&lt;b&gt;2"
    assert run(browser, authored, script) == ["typed", [2], True, markup]


def test_the_manuals_client_plays_from_another_origin(browser, authored):
    with Server("--origin", authored.url) as server:
        source = blocks("docs/browser.md", "js")[2].replace("http://127.0.0.1:8000", server.url)
        browser.open(authored.url + "/healthz").add_script_tag(content=source, type="module")
        bob = browser.open(server.url)
        press(game(bob, "Tic-tac-toe"), "Play")
        cell(bob, 8).click()
        expect(cell(bob, 0)).to_have_attribute("data-mark", re.compile("[XO]"))
