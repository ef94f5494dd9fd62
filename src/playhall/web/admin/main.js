/** The admin page: asks for the secret, and then follows the node. */

/** @import { PlayerRow, RoomRow } from "./rows.js" */

import { fill, h } from "playhall";
import { button, field, form, messageOf } from "../site/widgets.js";
import { call, secret, SignedOut } from "./api.js";
import { charts } from "./charts.js";
import { nodeRow, playerRow, roomRow } from "./rows.js";

const REFRESH_MS = 3000;
const LISTS = { Flagged: "flag", Muted: "mute", Banned: "ban", Newest: "" };

const page = document.body.appendChild(h("div", { class: "screen" }));

function signIn() {
  const input = h("input", { name: "secret", type: "password", required: true });
  /** @param {Record<string, string>} values */
  async function submit(values) {
    secret.set(values.secret.trim());
    await call("overview");
    dashboard();
  }
  const entry = form(submit, field("Secret", input), h("button", { class: "primary" }, "Sign in"));
  page.replaceChildren(h("div", { class: "card stack gate" }, h("h1", "Playhall admin"), entry));
  input.focus();
}

/** @param {string} label @param {string} placeholder @param {() => void} onchange */
function search(label, placeholder, onchange) {
  const input = h("input", { class: "grow", type: "search", "aria-label": label, placeholder });
  // Enter, or emptying the box.
  input.onchange = onchange;
  input.oninput = () => input.value || onchange();
  return input;
}

/** @param {Node[]} rows @param {string} otherwise */
function listed(rows, otherwise) {
  return rows.length ? rows : h("li", { class: "muted" }, otherwise);
}

function dashboard() {
  const trouble = h("p", { class: "problem", role: "alert" });
  const gauges = h("div", { class: "gauges" });
  const [nodes, rooms, players] = ["Nodes", "Rooms", "Players"].map((name) =>
    h("ul", { class: "entries", "aria-label": name }),
  );
  const roomQuery = search("Find a room", "Code or game", () => refresh());
  const playerQuery = search("Find a player", "Exact name or id", () => refresh(true));
  const choose = () => {
    playerQuery.value = "";
    refresh(true);
  };
  const kind = h(
    "select",
    { "aria-label": "Which players", onchange: choose },
    Object.entries(LISTS).map(([label, value]) => h("option", { value }, label)),
  );
  const timer = setInterval(() => document.hidden || refresh(), REFRESH_MS);
  let roomsAsked = 0;
  let playersAsked = 0;

  function signOut() {
    clearInterval(timer);
    secret.forget();
    signIn();
  }

  /** @param {string} id */
  function find(id) {
    playerQuery.value = id;
    playerQuery.scrollIntoView({ block: "center" });
    refresh(true);
  }

  async function showNode() {
    const asked = ++roomsAsked;
    const query = new URLSearchParams({ q: roomQuery.value });
    const [overview, found] = await Promise.all([call("overview"), call(`rooms?${query}`)]);
    if (asked !== roomsAsked) return;
    const rows = found.rooms.map((/** @type {RoomRow} */ room) => roomRow(room, find));
    const more = found.total - rows.length;
    fill(trouble, overview.problems.join(" "));
    fill(gauges, charts(overview.history));
    fill(nodes, overview.nodes.map(nodeRow));
    fill(rooms, listed(rows, "No rooms."), more > 0 && h("li", `And ${more} older ones.`));
  }

  async function showPlayers() {
    const asked = ++playersAsked;
    const query = new URLSearchParams({ q: playerQuery.value, kind: kind.value });
    const found = await call(`players?${query}`);
    const row = (/** @type {PlayerRow} */ each) => playerRow(each, () => refresh(true));
    if (asked === playersAsked) fill(players, listed(found.players.map(row), "Nobody."));
  }

  /** A search reads every player, and rows must not move under a hand that is about to ban. */
  async function refresh(asked = false) {
    const still = playerQuery.value || !kind.value || players.matches(":hover");
    try {
      await Promise.all([showNode(), (asked || !still) && showPlayers()]);
    } catch (error) {
      if (error instanceof SignedOut && trouble.isConnected) signOut();
      else fill(trouble, messageOf(error));
    }
  }

  /** @param {string} title @param {Node[]} controls @param {Node} list */
  const panel = (title, controls, list) =>
    h(
      "section",
      { class: "card stack" },
      h("div", { class: "row" }, h("h2", title), controls),
      list,
    );

  page.replaceChildren(
    h(
      "header",
      { class: "row" },
      h("h1", { class: "grow" }, "Playhall admin"),
      button("Sign out", signOut, "small quiet"),
    ),
    trouble,
    nodes,
    gauges,
    h(
      "div",
      { class: "panels" },
      panel("Players", [kind, playerQuery], players),
      panel("Rooms", [roomQuery], rooms),
    ),
  );
  refresh(true);
}

if (secret.get()) dashboard();
else signIn();
