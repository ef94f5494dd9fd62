/** The best players of each game. */

/** @import { Standing } from "./api.js" */
/** @import { Screen } from "./app.js" */

import { h } from "playhall";
import { call } from "./api.js";
import { avatar, playerName, table, tabs, tag, waiting } from "./widgets.js";

/** @type {Screen} */
export async function leaderboard(app, element, _signal, name) {
  const game = name || app.games[0].name;
  const rated = !app.game(game)?.drop_in;
  const byScore = !rated || new URLSearchParams(location.search).get("by") === "score";
  const path = `leaderboard/${encodeURIComponent(game)}`;
  const board = h("section", { class: "card" }, waiting("Loading…"));
  document.title = "Leaderboard · Playhall";
  element.append(
    h(
      "div",
      { class: "row" },
      h("h1", { class: "grow" }, "Leaderboard"),
      rated &&
        tabs([
          ["Rating", path, !byScore],
          ["High score", `${path}?by=score`, byScore],
        ]),
    ),
    tabs(app.games.map((g) => [g.title, `leaderboard/${g.name}`, g.name === game])),
    board,
  );

  /** @type {Standing[]} */
  const standings = await call(`api/${path}?by=${byScore ? "score" : "rating"}`);
  const rows = standings.map((standing, index) => [
    h("b", { class: "place", "data-place": index + 1 }, index + 1),
    h(
      "span",
      { class: "occupant" },
      avatar(standing),
      playerName(standing),
      standing.id === app.client.player?.id && tag("You"),
    ),
    h("b", byScore ? standing.best?.toLocaleString() : Math.round(standing.rating ?? 0)),
    h("span", { class: "muted" }, `${standing.wins}–${standing.losses}–${standing.draws}`),
  ]);
  const none = byScore ? "Nobody has a score yet." : "Nobody is rated yet. Play a ranked match!";
  const headings = ["#", "Player", byScore ? "Best" : "Rating", "W–L–D"];
  board.replaceChildren(
    rows.length ? table(headings, rows, "standings") : h("p", { class: "muted" }, none),
  );
}
