/** The playground: every seat of one room, side by side. */

/** @import { Client } from "playhall" */
/** @import { GameInfo } from "../site/api.js" */

import { fill, h, seatColor } from "playhall";
import { call, loadGames, reloadGames } from "../site/api.js";
import { stage } from "../site/stage.js";
import { button, form, messageOf, toast } from "../site/widgets.js";
import { setupForm } from "./setup.js";
import { Table } from "./table.js";

const POLL_MS = 200;

/** @type {{version: number, broken: string | null, bug: string | null, late_join: string[]}} */
let status = await call("playground/status");
let games = await loadGames();
let game = games[0];
let setup = setupForm(game);
let notice = "";
/** The notice is shown until a save after this one. */
let noticeVersion = Infinity;
let online = true;
let work = Promise.resolve();
/** @type {Map<Client, {body: HTMLElement, life: AbortController}>} */
const panels = new Map();
const table = new Table(draw, (why) => attempt(() => refresh().then(() => reopen(why))));
const header = h("header", { class: "bar row" });
const settings = h("section", { class: "card", hidden: true });
const problems = h("div", { class: "stack", role: "alert" });
const seats = h("main", { class: "seats" });

document.body.className = "playground";
document.body.append(header, settings, problems, seats);
attempt(async () => {
  await table.resume();
  const kept = games.find(({ name }) => name === table.room?.game);
  if (kept) choose(kept);
  await (kept ? watch() : newMatch());
});
poll();

/**
 * One thing at a time, so that two clicks cannot open two rooms.
 * @param {() => Promise<unknown>} task
 */
function attempt(task) {
  work = work.then(task).then(draw, (error) => ((notice = messageOf(error)), draw()));
}

/** @param {GameInfo} chosen */
function choose(chosen) {
  if (JSON.stringify(chosen) !== JSON.stringify(game)) setup = setupForm(chosen);
  game = chosen;
}

async function refresh() {
  games = await reloadGames();
  choose(games.find(({ name }) => name === game.name) ?? games[0]);
}

/**
 * A save that closes the room may have opened the next one already.
 * @param {string} why
 */
async function reopen(why) {
  const told = `${why.replace(/\.$/, "")}. This is a new one.`;
  if (table.room) notice = told;
  else await newMatch(told);
}

async function newMatch(why = "") {
  notice = why;
  noticeVersion = (await call("playground/status")).version;
  await table.open(game, setup.read());
  settings.hidden = true;
  await watch();
}

async function watch() {
  if (game.spectators) await table.join(true);
}

async function poll() {
  const before = JSON.stringify([status, online]);
  const { version } = status;
  online = await call("playground/status").then(
    (now) => ((status = now), true),
    () => false,
  );
  if (status.version !== version) {
    attempt(async () => {
      await refresh();
      for (const client of panels.keys()) unmount(client);
      toast("Reloaded.");
      if (status.version > noticeVersion) notice = "";
      if (!table.room || table.room.result?.reason === "void") await newMatch();
    });
  }
  if (JSON.stringify([status, online]) !== before) draw();
  setTimeout(poll, POLL_MS);
}

/** @param {Client} client */
function unmount(client) {
  panels.get(client)?.life.abort();
  panels.delete(client);
}

/** @param {Client} client */
function body(client) {
  let panel = panels.get(client);
  if (!panel) {
    const life = new AbortController();
    const { signal } = life;
    const frame = h("iframe", { src: "playground/page", title: `${client.player?.name}'s page` });
    const page = game.script && Object.assign(frame, { client, signal });
    const plain = stage(client, { plain: true, signal });
    panel = { life, body: h("div", { class: "stack", keep: true }, page, plain) };
    panels.set(client, panel);
  }
  return panel.body;
}

/** @param {Client} client */
function column(client) {
  const seat = client.room?.you ?? null;
  const title = seat === null ? "Spectator" : `Seat ${seat}`;
  const leave = () => attempt(() => client.request("leave"));
  return h(
    "section",
    { key: client.player?.id, class: "seat stack", "aria-label": title },
    h(
      "div",
      { class: "row", style: { color: seat === null ? "" : seatColor(seat) } },
      h("h2", title),
      h("span", { class: "muted grow" }, seat !== null && client.player?.name),
      seat !== null && button("Leave", leave, "small"),
    ),
    // While seats fill, columns move, and a frame that moves loads again.
    client.room?.phase !== "waiting" && body(client),
  );
}

function outcome() {
  const { room } = table;
  if (!room?.result) return room?.phase === "waiting" && "Waiting to start";
  const { winners, reason } = room.result;
  if (reason === "void") return "The match is void";
  return winners.length ? `Won by seat ${winners.join(", ")} (${reason})` : "A draw";
}

function draw() {
  const { room } = table;
  const rematch = () =>
    Promise.all(table.seated.map((c) => c.request("rematch", { accept: true })));
  /** @param {Event} event */
  const onchange = ({ target }) => {
    const chosen = games[/** @type {HTMLSelectElement} */ (target).selectedIndex];
    attempt(() => (choose(chosen), newMatch()));
  };
  const names = games.map(({ name, title }) =>
    h("option", { selected: name === game.name }, title),
  );
  fill(
    header,
    h("h1", "Playground"),
    games.length > 1 ? h("select", { "aria-label": "Game", onchange }, names) : h("b", game.title),
    h("span", { class: "good grow", role: "status" }, outcome()),
    room?.phase === "finished" && button("Rematch", () => attempt(rematch), "small"),
    room?.phase === "playing" &&
      status.late_join.includes(game.name) &&
      room.seats.length < room.capacity &&
      button("Add a player", () => table.join().catch((why) => toast(messageOf(why))), "small"),
    button("Set up", () => (settings.hidden = !settings.hidden), "small"),
    button("New match", () => attempt(newMatch), "small primary"),
    h("a", { href: ".", target: "_blank" }, "The site"),
  );
  if (!settings.contains(setup.element)) {
    const start = h("button", { class: "primary" }, "Start");
    fill(
      settings,
      form(() => attempt(newMatch), setup.element, start),
    );
  }
  const troubles = [
    !online && "The server cannot be reached.",
    status.broken && `${status.broken}\nThe code from before goes on.`,
    status.bug,
    notice,
  ];
  fill(
    problems,
    troubles.filter(Boolean).map((text) => h("pre", { class: "card problem" }, text)),
  );
  const present = table.clients.filter((client) => client.room);
  for (const client of panels.keys()) if (!present.includes(client)) unmount(client);
  present.sort((a, b) => (a.room?.you ?? Infinity) - (b.room?.you ?? Infinity));
  fill(seats, present.map(column));
}
