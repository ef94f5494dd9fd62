/** The page of a game that has none: its view as JSON, its events, and a form for each action. */

/** @import { Match } from "playhall" */

import { fill, h } from "playhall";
import { call } from "./api.js";
import { actionForms } from "./forms.js";

const EVENTS_SHOWN = 8;
const LINE = 48;

/**
 * @param {HTMLElement} element
 * @param {Match} match
 */
export default async function mount(element, match) {
  const schema = await call(`api/games/${match.room.game}/schema`);
  const forms = actionForms(schema, (action, args) => match.act(action, args));
  const view = h("pre", { "aria-label": "View", tabIndex: 0 });
  const events = h("pre", { class: "muted", "aria-label": "Events" });
  /** @type {string[]} */
  let lines = [];
  let stale = true;

  const shown = h("section", { class: "card stack" }, h("h2", "View"), view, events);
  element.append(h("div", { class: "plain" }, shown, forms));
  match.on("event", ({ name, data }) => {
    lines = [`${name} ${JSON.stringify(data)}`, ...lines].slice(0, EVENTS_SHOWN);
    fill(events, lines.join("\n"));
  });
  match.on("view", () => {
    forms.hidden = !match.active;
    stale = true;
  });
  match.frames(() => {
    if (stale) fill(view, outline(match.view));
    stale = false;
  });
}

/**
 * Indented JSON, in which whatever is short stays on one line.
 * @param {unknown} value
 * @returns {string}
 */
function outline(value, indent = "") {
  const flat = JSON.stringify(value, null, 1).replace(/\n */g, " ");
  if (flat.length <= LINE || typeof value !== "object" || value === null) return flat;
  const inner = `${indent}  `;
  const list = Array.isArray(value);
  const parts = Object.entries(value).map(
    ([key, part]) => `${inner}${list ? "" : `${JSON.stringify(key)}: `}${outline(part, inner)}`,
  );
  return `${flat[0]}\n${parts.join(",\n")}\n${indent}${flat.at(-1)}`;
}
