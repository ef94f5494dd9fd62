/** A rating over a player's ranked matches. */

import { fill, h } from "playhall";

const SVG = "http://www.w3.org/2000/svg";

/** @param {[time: number, rating: number][]} points at least two, oldest first */
export function ratingChart(points) {
  const ratings = points.map(([, rating]) => Math.round(rating));
  const low = Math.floor((Math.min(...ratings) - 1) / 50) * 50;
  const high = Math.ceil((Math.max(...ratings) + 1) / 50) * 50;
  const spots = ratings.map((rating, index) => [
    (100 * index) / (ratings.length - 1),
    (100 * (high - rating)) / (high - low),
  ]);
  const dot = h("i", { class: "dot" });
  const caption = h("figcaption", { class: "muted" });

  /** @param {number} index */
  function point(index) {
    const [x, y] = spots[index];
    const day = new Date(points[index][0] * 1000).toLocaleDateString([], { dateStyle: "medium" });
    Object.assign(dot.style, { left: `${x}%`, top: `${y}%` });
    fill(caption, h("b", ratings[index]), ` on ${day}`);
  }

  const plot = h(
    "div",
    {
      class: "plot",
      role: "img",
      "aria-label": `Rating from ${ratings[0]} to ${ratings.at(-1)} over ${ratings.length} matches`,
      onpointerleave: () => point(points.length - 1),
      onpointermove({ clientX }) {
        const { left, width } = plot.getBoundingClientRect();
        const share = Math.min(1, Math.max(0, (clientX - left) / width));
        point(Math.round(share * (points.length - 1)));
      },
    },
    area(spots),
    dot,
  );
  point(points.length - 1);
  const axis = h(
    "div",
    { class: "axis muted" },
    [high, (high + low) / 2, low].map((n) => h("span", n)),
  );
  return h("figure", { class: "chart" }, axis, plot, caption);
}

/**
 * A line, filled below, that stretches to fit its parent.
 * @param {number[][]} spots x and y in hundredths, from the top left
 */
export function area(spots) {
  const svg = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  svg.append(
    shape("polygon", { points: `0,100 ${spots.join(" ")} 100,100` }),
    shape("polyline", { points: spots.join(" ") }),
  );
  return svg;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
