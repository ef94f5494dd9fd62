/** The playground's room, and a connection for everyone in it. */

/** @import { Client } from "playhall" */
/** @import { GameInfo } from "../site/api.js" */

import { connect } from "playhall";

const KEPT = "playhall playground";

/** @typedef {{players: number, bots: number, characters: string[], options: object}} Setup */

export class Table {
  /** @type {Client[]} */
  clients = [];
  #changed;
  #closed;
  #arrivals = 0;

  /**
   * @param {() => void} changed
   * @param {(why: string) => void} closed
   */
  constructor(changed, closed) {
    this.#changed = changed;
    this.#closed = closed;
  }

  get room() {
    return this.clients.find((client) => client.room)?.room ?? null;
  }

  get seated() {
    return this.clients.filter((client) => client.room?.you != null);
  }

  /** Goes back to the room from before the page was refreshed, if it is still there. */
  async resume() {
    /** @type {string[]} */
    const tokens = JSON.parse(sessionStorage.getItem(KEPT) ?? "[]");
    const back = tokens.map((token) => this.#connect({ token }));
    await Promise.allSettled(back.map((client) => client.request("ping")));
    for (const client of back) if (!client.room) this.#forget(client);
    this.#arrivals = tokens.length;
  }

  /**
   * @param {GameInfo} game
   * @param {Setup} setup
   */
  async open(game, { players, bots, characters, options }) {
    await this.clear();
    const host = this.#guest();
    await host.request("create", { game: game.name, options, private: true });
    while (this.seated.length < players) await this.join();
    for (const [at, character] of characters.entries()) {
      await this.seated[at].request("pick", { character });
    }
    for (let n = 0; n < bots; n++) await host.request("add_bot");
    if (host.room?.phase === "waiting") await host.request("start");
  }

  async join(spectate = false) {
    const code = this.room?.code;
    const client = spectate ? this.#connect({ name: "Spectator" }) : this.#guest();
    try {
      await client.request("join", { code, spectate });
    } catch (refusal) {
      this.#forget(client);
      throw refusal;
    }
  }

  async clear() {
    const old = this.clients;
    this.clients = [];
    this.#arrivals = 0;
    this.#changed();
    await Promise.allSettled(old.map((client) => client.request("leave")));
    for (const client of old) client.close();
  }

  #guest() {
    return this.#connect({ name: `Player ${++this.#arrivals}` });
  }

  /** @param {{name?: string, token?: string}} who */
  #connect(who) {
    const client = connect({ ...who, storage: false });
    this.clients.push(client);
    client.on("room", () => {
      sessionStorage.setItem(KEPT, JSON.stringify(this.seated.map(({ token }) => token)));
      this.#changed();
    });
    client.on("left", ({ reason, message }) => {
      if (!this.clients.includes(client)) return;
      this.#forget(client);
      if (reason === "closed" && !this.clients.length) this.#closed(message);
    });
    return client;
  }

  /** @param {Client} client */
  #forget(client) {
    this.clients = this.clients.filter((other) => other !== client);
    // The ack of `leave` is still on its way.
    client
      .request("ping")
      .catch(() => {})
      .finally(() => client.close());
    this.#changed();
  }
}
