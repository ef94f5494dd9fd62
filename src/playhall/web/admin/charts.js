/** The node's recent past, one small chart for each figure. */

import { h } from "playhall";
import { area } from "../site/chart.js";

/** @typedef {Record<string, number>} Sample */

const FIGURES = [
  ["players", "Players online", ""],
  ["rooms", "Rooms", ""],
  ["saves", "Snapshots stored", "/s"],
  ["refusals", "Refusals", "/s"],
  ["tick", "Slowest tick", "ms"],
  ["commit", "Slowest commit", "ms"],
  ["lag", "Worst loop lag", "ms"],
];

/** @param {Sample[]} history at least one, oldest first */
export function charts(history) {
  const since = new Date(history[0].time * 1000).toLocaleTimeString([], { timeStyle: "short" });
  return FIGURES.map(([key, title, unit]) => {
    const values = history.map((sample) => sample[key]);
    const peak = Math.max(...values);
    const line = values.length > 1 ? values : [peak, peak];
    const spots = line.map((value, i) => [
      (100 * i) / (line.length - 1),
      100 - (96 * value) / (peak || 1),
    ]);
    return h(
      "figure",
      { class: "card gauge" },
      h("figcaption", { class: "muted" }, title),
      h("p", h("b", figure(line[line.length - 1])), h("span", { class: "muted" }, ` ${unit}`)),
      h("div", { class: "plot", "aria-hidden": "true" }, area(spots)),
      h("small", { class: "muted" }, `Peak ${figure(peak)} since ${since}`),
    );
  });
}

/** @param {number} value */
function figure(value) {
  return value.toLocaleString([], { maximumFractionDigits: value < 100 ? 1 : 0 });
}
