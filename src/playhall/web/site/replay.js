/** A finished match, stepped through on its game's own page. */

/** @import { Result, Room, TakenSeat } from "../sdk/protocol.js" */
/** @import { Screen } from "./app.js" */

import { Match, fill, h, shortcuts } from "playhall";
import { call } from "./api.js";
import { verdict } from "./results.js";
import { seatStrip } from "./seats.js";
import { mount } from "./stage.js";
import { tabs, tag, waiting } from "./widgets.js";

const TURN_MS = 800;
const LONGEST_STEP_MS = 1000;

/**
 * @typedef {{
 *   game: string, seats: TakenSeat[], options: any, result: Result, seat: number | null,
 *   frames: {view: any, time: number}[], next: number | null,
 * }} Replay
 */

/** @type {Screen} */
export async function replay(app, element, signal, id) {
  const path = `replays/${encodeURIComponent(id)}`;
  const asSpectator = new URLSearchParams(location.search).has("watch");
  element.append(waiting("Loading the replay…"));
  await app.online();
  const record = await load(`api/${path}?${asSpectator ? "spectate=1&" : ""}`, app.client.token);
  if (signal.aborted) return;
  const { game, seats, result, frames, seat } = record;
  const info = app.game(game);
  const played = seats.some((taken) => taken.id === app.client.player?.id);
  const [during, after] = rooms(id, record);
  const last = frames.length - 1;
  const match = new Match(during, { v: 0, ...frames[0] });
  const stage = h("div", { class: "stage" });
  const controls = h("div", { class: "card controls" });
  const outcome = h("span");
  let at = 0;
  let timer = 0;

  /**
   * @param {number} index
   * @param {boolean} [playing]
   */
  function go(index, playing = false) {
    at = Math.max(0, Math.min(last, index));
    clearTimeout(timer);
    timer = playing && at < last ? setTimeout(() => go(at + 1, true), pause()) : 0;
    match.show(at === last ? after : during, { v: at, ...frames[at] });
    fill(outcome, at === last && tag(verdict(result, seats, seat), "accent"));
    fill(
      controls,
      h("button", { "aria-label": "Step back", onclick: () => go(at - 1) }, "‹"),
      h("button", { class: "primary", onclick: toggle }, timer ? "Pause" : "Play"),
      h("button", { "aria-label": "Step forward", onclick: () => go(at + 1) }, "›"),
      h("input", { type: "range", max: last, value: at, "aria-label": "Step", oninput: slide }),
      h("output", `${at} / ${last}`),
    );
  }

  function pause() {
    const took = (frames[at + 1].time - frames[at].time) * 1000;
    return info?.realtime ? Math.min(took, LONGEST_STEP_MS) : TURN_MS;
  }

  function toggle() {
    go(!timer && at === last ? 0 : at, !timer);
  }

  /** @param {Event} event */
  function slide({ target }) {
    go(/** @type {HTMLInputElement} */ (target).valueAsNumber);
  }

  document.title = `Replay of ${app.title(game)} · Playhall`;
  element.replaceChildren(
    h(
      "div",
      { class: "row room-heading" },
      h("h1", app.title(game)),
      h("div", { class: "row grow" }, tag("Replay"), outcome),
      played &&
        info?.spectators &&
        tabs([
          ["My seat", path, !asSpectator],
          ["Spectator", `${path}?watch`, asSpectator],
        ]),
    ),
    h("div", seatStrip(app, during)),
    stage,
    controls,
  );
  signal.addEventListener("abort", () => (clearTimeout(timer), match.close()));
  shortcuts(signal, { ArrowLeft: () => go(at - 1), ArrowRight: () => go(at + 1), " ": toggle });
  go(0);
  await mount(stage, match);
}

/**
 * A replay with the frames of all its pages.
 * @param {string} address ready for one more parameter
 * @param {string | null} token
 */
async function load(address, token) {
  /** @type {Replay} */
  const whole = await call(`${address}from=0`, token);
  for (let page = whole; page.next !== null;) {
    page = await call(`${address}from=${page.next}`, token);
    whole.frames.push(...page.frames);
  }
  if (!whole.frames.length) throw new Error("This match has nothing to show.");
  return whole;
}

/**
 * The room as a page would have seen it, during the match and after it.
 * @param {string} match
 * @param {Replay} replay
 * @returns {Room[]}
 */
function rooms(match, { game, seats, options, result, seat }) {
  const room = {
    ...{ code: "", host: null, private: false, ranked: false, spectators: 0, last_id: 0 },
    ...{ game, seats, options, match, you: seat, needs: seats.length, capacity: seats.length },
    series: { matches: 0, wins: {}, draws: 0 },
  };
  return [
    { ...room, phase: "playing", result: null },
    { ...room, phase: "finished", result },
  ];
}
