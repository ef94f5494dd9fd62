/** The form that says what the next match is to be. */

/** @import { GameInfo } from "../site/api.js" */
/** @import { Setup } from "./table.js" */

import { fill, h } from "playhall";
import { fields } from "../site/forms.js";
import { field } from "../site/widgets.js";

const MOST_SEATS = 12;

/**
 * @param {GameInfo} game
 * @returns {{element: HTMLElement, read(): Setup}}
 */
export function setupForm(game) {
  const most = Math.max(game.min_seats, Math.min(game.max_seats, MOST_SEATS));
  const usual = Math.min(most, Math.max(game.min_seats, 2));
  const players = h("input", { type: "number", min: 1, max: most, value: usual, required: true });
  const bots = h("input", { type: "number", min: 0, max: most - 1, value: 0, required: true });
  const options = fields(game.options, game.options);
  const cast = h("div", { class: "fields" });
  const places = game.characters.flatMap(({ id, capacity }) => Array(capacity).fill(id));

  function drawCast() {
    const seats = game.characters.length ? Math.min(players.valueAsNumber || 0, most) : 0;
    const choices = Array.from({ length: seats }, (_, seat) => {
      const all = game.characters.map(({ id, name }) =>
        h("option", { value: id, selected: id === places[seat] }, name || id),
      );
      return field(`Seat ${seat}`, h("select", all));
    });
    fill(cast, choices);
  }

  players.addEventListener("input", drawCast);
  drawCast();
  const counts = h(
    "div",
    { class: "fields" },
    field("Players", players),
    game.bot && field("Bots", bots),
  );
  return {
    element: h("div", { class: "stack", keep: true }, counts, cast, options.element),
    read: () => ({
      players: players.valueAsNumber,
      bots: bots.valueAsNumber,
      characters: [...cast.querySelectorAll("select")].map(({ value }) => value),
      options: options.read(),
    }),
  };
}
