/** A player's record at each game, and their matches. */

/** @import { Person } from "../sdk/protocol.js" */
/** @import { GameRecord, PastMatch } from "./api.js" */
/** @import { App, Screen } from "./app.js" */

import { h } from "playhall";
import { call } from "./api.js";
import { ratingChart } from "./chart.js";
import { change, form, playerName, portrait, tag, waiting } from "./widgets.js";

const OUTCOMES = {
  win: ["Won", "good"],
  loss: ["Lost", "bad"],
  draw: ["Draw", ""],
  void: ["Void", ""],
};
const RIVALS_NAMED = 2;

/** @type {Screen} */
export async function profile(app, element, _signal, id) {
  const path = `api/players/${encodeURIComponent(id)}`;
  element.append(waiting("Loading…"));
  /** @type {[{player: Person, since: number, games: GameRecord[]}, HTMLElement]} */
  const [{ player, since, games }, matches] = await Promise.all([
    call(path),
    history(app, id, path),
  ]);
  const day = new Date(since * 1000).toLocaleDateString([], { dateStyle: "long" });
  const about = `${player.registered ? "Registered player" : "Guest"}, here since ${day}`;
  document.title = `${player.name} · Playhall`;
  element.replaceChildren(
    portrait(player, about),
    h(
      "div",
      { class: "cards" },
      games.map((record) => recordCard(app, record)),
    ),
    matches,
  );
}

/**
 * @param {App} app
 * @param {GameRecord} record
 */
function recordCard(app, { game, wins, losses, draws, best, rating, ratings }) {
  const figures = {
    Rating: rating && Math.round(rating),
    Won: wins,
    Lost: losses,
    Drawn: draws,
    Best: best,
  };
  return h(
    "section",
    { class: "card stack", "aria-label": app.title(game) },
    h("h2", app.title(game)),
    h(
      "dl",
      { class: "figures" },
      Object.entries(figures).map(([name, n]) => n !== null && h("div", h("dt", name), h("dd", n))),
    ),
    ratings.length > 1 && ratingChart(ratings),
  );
}

/**
 * @param {App} app
 * @param {string} id
 * @param {string} path
 */
async function history(app, id, path) {
  const list = h("ul", { class: "rooms" });
  const more = form(load, h("button", "Older matches"));
  let query = "";

  async function load() {
    /** @type {{matches: PastMatch[], next: string | null}} */
    const { matches, next } = await call(`${path}/matches${query}`);
    list.append(...matches.map((match) => line(app, id, match)));
    query = `?after=${encodeURIComponent(next ?? "")}`;
    more.hidden = next === null;
  }

  await load();
  if (!list.children.length) list.append(h("li", { class: "muted" }, "None yet."));
  return h(
    "section",
    { class: "card stack", "aria-label": "Matches" },
    h("h2", "Matches"),
    list,
    more,
  );
}

/**
 * @param {App} app
 * @param {string} player
 * @param {PastMatch} match
 */
function line(app, player, { id, game, ranked, ended, outcome, rating, seats, replay }) {
  const rivals = seats.filter((seat) => seat.id !== player);
  const when = new Date(ended * 1000).toLocaleString([], {
    dateStyle: "short",
    timeStyle: "short",
  });
  const [word, tone] = OUTCOMES[outcome];
  return h(
    "li",
    tag(word, `outcome ${tone}`),
    h(
      "div",
      { class: "grow" },
      h("p", { class: "clip" }, h("b", app.title(game))),
      h(
        "p",
        { class: "muted rivals" },
        rivals.length > 0 && "with ",
        rivals.slice(0, RIVALS_NAMED).map((rival, index) => [index > 0 && ", ", playerName(rival)]),
        rivals.length > RIVALS_NAMED && ` and ${rivals.length - RIVALS_NAMED} more`,
      ),
      h("small", { class: "muted" }, `${ranked ? "Ranked · " : ""}${when}`),
    ),
    rating && change(rating.before, rating.after),
    replay && h("a", { class: "button small", href: `replays/${id}` }, "Replay"),
  );
}
