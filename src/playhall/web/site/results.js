/** How a match ended: the verdict, the standings, the tally, ratings and the rematch. */

/** @import { Result, Room, TakenSeat } from "../sdk/protocol.js" */
/** @import { App } from "./app.js" */

import { h } from "playhall";
import { occupant } from "./seats.js";
import { button, change, counted, table, tag, waiting } from "./widgets.js";

/**
 * @param {App} app
 * @param {Room} room
 */
export function results(app, room) {
  const { result, series, you } = room;
  if (!result) return null;
  const players = [...app.playersOfMatch.values()];
  const won = you !== null && result.winners.includes(you);
  const details = [
    result.reason === "forfeit" && "By forfeit.",
    result.reason === "void" && "It counts for nobody.",
    series.matches > 1 && `${counted(series.matches, "match", "matches")} played`,
    series.matches > 1 && (series.draws ? `· ${series.draws} drawn` : ""),
  ];
  return h(
    "section",
    { class: `card results ${won ? "won" : ""}`, "aria-label": "Result" },
    h(
      "div",
      { class: "stack" },
      h(
        "div",
        { role: "status" },
        h("h2", { class: "verdict" }, verdict(result, players, you)),
        h("p", { class: "muted" }, details.filter(Boolean).join(" ")),
      ),
      next(app, room, players),
    ),
    standings(app, room, result, players),
  );
}

/**
 * @param {Result} result
 * @param {Pick<TakenSeat, "seat" | "name">[]} players
 * @param {number | null} you
 */
export function verdict({ winners, reason }, players, you) {
  if (reason === "void") return "Match called off";
  if (!winners.length) return "A draw";
  if (you !== null && winners.includes(you)) return "You won!";
  const names = players.filter(({ seat }) => winners.includes(seat)).map(({ name }) => name);
  if (names.length === 0 || names.length > 3) return counted(winners.length, "player") + " won";
  return `${new Intl.ListFormat("en").format(names)} won`;
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {TakenSeat[]} players
 */
function next(app, { seats, you, match, game, ranked, needs, series }, players) {
  const own = seats.find(({ seat }) => seat === you);
  const others = seats.filter((seat) => seat !== own && !seat.bot);
  const keen = others.filter(({ ready }) => ready);
  const possible = seats.length >= needs;

  function status() {
    if (!possible)
      return players.length === 2 ? "Your opponent has left." : "Too few are left to play again.";
    if (keen.length === 1) return [h("bdi", keen[0].name), " wants a rematch."];
    return keen.length > 1 && `${keen.length} players want a rematch.`;
  }

  return [
    own?.ready && possible
      ? waiting(`Waiting for ${counted(others.length - keen.length, "player")} to accept…`)
      : own && status() && h("p", { role: "status" }, status()),
    own &&
      series.capped &&
      h("p", { class: "muted" }, "Rematches are no longer rated. A new match is."),
    h(
      "div",
      { class: "row" },
      own &&
        !own.ready &&
        possible &&
        button("Rematch", () => app.attempt("rematch", { accept: true }), "primary"),
      own &&
        button(
          "New match",
          () => app.queue(game, ranked || !!series.capped),
          possible ? "" : "primary",
        ),
      h("a", { class: "button", href: `replays/${match}` }, "Replay"),
    ),
  ];
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Result} result
 * @param {TakenSeat[]} players
 */
function standings(app, room, { winners, places, scores }, players) {
  const changes = app.rated?.match === room.match ? app.rated.changes : null;
  /** @param {TakenSeat} player */
  const place = ({ seat }) => places?.[seat] ?? (winners.includes(seat) || !winners.length ? 1 : 2);
  const rows = players
    .toSorted((a, b) => place(a) - place(b))
    .map((player) => {
      const rating = changes?.find(({ id }) => id === player.id);
      const gone = !room.seats.some(({ id }) => id === player.id);
      return [
        h("b", { class: "place" }, place(player)),
        h("div", { class: "who" }, occupant(app, room, player), gone && tag("Left")),
        ...(scores ? [scores[player.seat]?.toLocaleString()] : []),
        room.series.wins[player.seat] ?? 0,
        ...(changes
          ? [rating && [Math.round(rating.after), " ", change(rating.before, rating.after)]]
          : []),
      ];
    });
  const headings = ["#", "Player", scores && "Score", "Wins", changes && "Rating"];
  return table(
    headings.filter((heading) => typeof heading === "string"),
    rows,
    "standings",
  );
}
