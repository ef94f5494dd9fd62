/** Where a game's page is mounted. */

/** @import { Client } from "playhall" */
/** @import { GameEvent } from "../sdk/protocol.js" */

import { Match, h } from "playhall";
import { loadGames } from "./api.js";
import { messageOf, toast, waiting } from "./widgets.js";

/**
 * An element that shows each match of the client's room, until `signal` aborts.
 * @param {Client} client
 * @param {{plain?: boolean, signal?: AbortSignal}} [options]
 */
export function stage(client, { plain = false, signal } = {}) {
  const element = h("div", { class: "stage", keep: true });
  /** @type {Match | null} */
  let match = null;

  function follow() {
    const { room, state } = client;
    if (match && (room?.match !== match.room.match || room.you !== match.seat)) {
      match.close();
      match = null;
      element.replaceChildren();
    }
    if (match || !room || !state) return;
    match = new Match(room, state, client);
    match.on("refused", ({ message }) => toast(message));
    mount(element, match, plain);
  }

  client.on("room", follow, signal);
  client.on("state", follow, signal);
  client.on("left", follow, signal);
  signal?.addEventListener("abort", () => match?.close());
  follow();
  return element;
}

/**
 * Loads a game's page into `element`.
 * @param {HTMLElement} element
 * @param {Match} match
 */
export async function mount(element, match, plain = false) {
  /** @type {GameEvent[]} those that come while the page loads */
  const early = [];
  const stopKeeping = match.on("event", (event) => early.push(event));
  const page = h("div", { class: "page" });
  element.replaceChildren(h("div", { class: "page" }, waiting("Loading the game…")));
  try {
    const draw = await load(match, plain).finally(stopKeeping);
    if (match.signal.aborted) return;
    element.replaceChildren(page);
    await draw(page, match);
    for (const event of early) match.tell("event", event);
  } catch (error) {
    if (match.signal.aborted) return;
    console.error(error);
    const text = `This game's page failed: ${messageOf(error)}`;
    element.replaceChildren(h("p", { class: "card problem", role: "alert" }, text));
  }
}

/**
 * @param {Match} match
 * @param {boolean} plain
 * @returns {Promise<(element: HTMLElement, match: Match) => unknown>}
 */
async function load(match, plain) {
  const game = (await loadGames()).find(({ name }) => name === match.room.game);
  const { script, style } = (!plain && game) || {};
  match.characters = game?.characters ?? [];
  const [module] = await Promise.all([
    import(script ? new URL(script, document.baseURI).href : "./plain.js").catch((error) => {
      throw new Error(`${script}: ${error.message}`, { cause: error });
    }),
    style && addStyle(style, match.signal),
  ]);
  if (typeof module.default !== "function") throw new Error(`${script} has no default export.`);
  return module.default;
}

/**
 * @param {string} href
 * @param {AbortSignal} signal removes it, so that it cannot restyle another game
 */
function addStyle(href, signal) {
  return new Promise((done) => {
    const link = h("link", { rel: "stylesheet", href, onload: done, onerror: done });
    if (!signal.aborted) document.head.append(link);
    signal.addEventListener("abort", () => link.remove());
  });
}
