/** The hall's HTTP API. */

/** @import { Character, Person, Result } from "../sdk/protocol.js" */

/**
 * @typedef {{
 *   name: string, title: string, description: string, min_seats: number, max_seats: number,
 *   characters: Character[], realtime: boolean, drop_in: boolean, bot: boolean,
 *   spectators: boolean, options: object, cover?: string, script?: string, style?: string,
 * }} GameInfo
 * @typedef {{wins: number, losses: number, draws: number, best: number | null,
 *   rating: number | null}} Tally
 * @typedef {Person & Tally} Standing
 * @typedef {Tally & {game: string, ratings: [time: number, rating: number][]}} GameRecord
 * @typedef {{
 *   id: string, game: string, ranked: boolean, ended: number, result: Result, replay: boolean,
 *   outcome: "win" | "loss" | "draw" | "void", rating: {before: number, after: number} | null,
 *   seats: (Person & {seat: number, bot: boolean})[],
 * }} PastMatch
 */

/**
 * Resolves to the body. Rejects with a message for the player, and the response as its `cause`.
 * @param {string} path
 * @param {string | null} [token]
 * @param {object} [body] makes it a POST
 * @returns {Promise<any>}
 */
export async function call(path, token, body) {
  /** @type {HeadersInit} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const how = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { headers, ...how }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => null);
  const message = refusal?.message ?? `The server answered with error ${response.status}.`;
  throw new Error(message, { cause: response });
}

/** @type {GameInfo[] | undefined} */
let known;

/** The games and their pages. They are asked for once, so a match starts without a wait. */
export async function loadGames() {
  return known ?? reloadGames();
}

export async function reloadGames() {
  /** @type {[GameInfo[], Record<string, object>]} */
  const [games, pages] = await Promise.all([call("api/games"), call("games/index.json")]);
  return (known = games.map((game) => ({ ...game, ...pages[game.name] })));
}
