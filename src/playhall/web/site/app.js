/** What every screen shares: the connection, the games, and the way to another screen. */

/** @import { Client } from "playhall" */
/** @import { Status } from "../sdk/client.js" */
/** @import { Party, Rated, TakenSeat } from "../sdk/protocol.js" */
/** @import { GameInfo } from "./api.js" */

import { Emitter } from "../sdk/emitter.js";
import { Lobby } from "./lobby.js";
import { messageOf, toast } from "./widgets.js";

/**
 * @typedef {{change: void, navigate: void}} Events
 * @typedef {(app: App, element: HTMLElement, signal: AbortSignal, id: string) => any} Screen
 */

/** @extends {Emitter<Events>} */
export class App extends Emitter {
  /** @type {{game: string, ranked: boolean, since: number} | null} */
  ticket = null;
  /** @type {Party | null} */
  party = null;
  /** @type {Rated | null} */
  rated = null;
  /** @type {Map<number, TakenSeat>} those who played the room's match, even if they have left since */
  playersOfMatch = new Map();
  /** @type {string | null} */
  #match = null;

  /**
   * @param {Client} client
   * @param {GameInfo[]} games
   */
  constructor(client, games) {
    super();
    this.client = client;
    this.games = games;
    this.lobby = new Lobby(client);
    client.on("queued", ({ game, ranked }) => {
      this.ticket = game ? { game, ranked, since: Date.now() } : null;
    });
    client.on("room", ({ phase, you, match, seats }) => {
      if (phase !== "finished" && you !== null) this.ticket = null;
      if (match !== this.#match) this.playersOfMatch.clear();
      for (const taken of seats) this.playersOfMatch.set(taken.seat, taken);
      this.#match = match;
    });
    client.on("party", (party) => (this.party = party.code ? party : null));
    client.on("rated", (rated) => (this.rated = rated));
    client.on("status", (status) => this.#follow(status));
    for (const name of /** @type {const} */ ([
      "status",
      "room",
      "left",
      "queued",
      "party",
      "rated",
    ])) {
      client.on(name, () => this.tell("change", undefined));
    }
  }

  /** The path within the site, without a leading slash. */
  get path() {
    return location.pathname.slice(new URL(document.baseURI).pathname.length);
  }

  /** The address of the present room. A spectator's says so, lest a refresh take a seat. */
  get roomPath() {
    const { room, player } = this.client;
    return `r/${room?.code}${room?.you === null && room.host !== player?.id ? "?watch" : ""}`;
  }

  /** @param {string} name */
  game(name) {
    return this.games.find((game) => game.name === name);
  }

  /** @param {string} name */
  title(name) {
    return this.game(name)?.title ?? name;
  }

  /**
   * @param {string} path
   * @param {{replace?: boolean}} [options]
   */
  go(path, { replace = false } = {}) {
    const url = new URL(path || ".", document.baseURI);
    if (url.href === location.href) return;
    history[replace ? "replaceState" : "pushState"](null, "", url);
    this.tell("navigate", undefined);
  }

  /**
   * Calls `draw` now, and after each change of the connection, room, ticket or party.
   * @param {() => void} draw
   * @param {AbortSignal} [signal]
   */
  watch(draw, signal) {
    this.on("change", draw, signal);
    draw();
  }

  /**
   * A request whose refusal is shown to the player. Resolves to the ack, or null.
   * @param {string} name
   * @param {object} [body]
   */
  attempt(name, body) {
    return this.client.request(name, body).catch((error) => (toast(messageOf(error)), null));
  }

  /** Resolves once it is known who the player is, and in which room. */
  async online() {
    while (this.client.status !== "online") {
      await new Promise((resolve) => {
        const off = this.client.on("status", () => resolve(off()));
      });
    }
  }

  /** Leaves the present room, unless that would lose a match. */
  async vacate() {
    await this.online();
    if (this.client.room && !this.committed) await this.attempt("leave");
  }

  /**
   * @param {string} game
   * @param {boolean} ranked
   */
  async queue(game, ranked) {
    await this.vacate();
    await this.attempt("queue", { game, ranked });
  }

  /** Whether leaving would forfeit a match. */
  get committed() {
    const { room } = this.client;
    return room?.phase === "playing" && room.you !== null && !this.game(room.game)?.drop_in;
  }

  /**
   * A ticket ends with its connection, so it is asked for again. The server tells of a party anew.
   * @param {Status} status
   */
  #follow(status) {
    if (status === "reconnecting") this.party = null;
    if (status !== "online" || !this.ticket) return;
    const { game, ranked } = this.ticket;
    this.ticket = null;
    this.attempt("queue", { game, ranked });
  }
}
