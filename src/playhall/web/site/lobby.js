/** The lobby as it is now: who is online, and the open rooms. */

/** @import { Client } from "playhall" */
/** @import { Chat, Listing, Person } from "../sdk/protocol.js" */

import { Emitter } from "../sdk/emitter.js";

/**
 * @typedef {{
 *   change: void, history: Chat[], turnover: {joined: Person[], left: Person[]},
 *   renamed: [before: string, after: string],
 * }} Events
 */

/** @extends {Emitter<Events>} */
export class Lobby extends Emitter {
  online = 0;
  /** @type {Map<string, Person>} */
  people = new Map();
  /** @type {Map<string, Listing>} */
  rooms = new Map();
  #client;
  #watching = false;

  /** @param {Client} client */
  constructor(client) {
    super();
    this.#client = client;
    client.on("presence", ({ online, joined, left }) => {
      this.online = online;
      for (const { id } of left) this.people.delete(id);
      // Someone who is here already joins again to go by a new name.
      this.tell("turnover", { joined: joined.filter(({ id }) => !this.people.has(id)), left });
      for (const { id, name } of joined) {
        const before = this.people.get(id)?.name ?? name;
        if (before !== name) this.tell("renamed", [before, name]);
      }
      for (const person of joined) this.people.set(person.id, person);
      this.tell("change", undefined);
    });
    client.on("listings", ({ opened, changed, closed }) => {
      for (const code of closed) this.rooms.delete(code);
      for (const room of [...opened, ...changed]) this.rooms.set(room.code, room);
      this.tell("change", undefined);
    });
    client.on("status", (status) => {
      this.#watching = false;
      if (status === "online") this.#follow();
    });
    client.on("room", () => this.#follow());
    client.on("left", () => this.#follow());
  }

  /** Watches the lobby, unless the player is in a room. */
  async #follow() {
    const watch = !this.#client.room;
    if (watch === this.#watching || this.#client.status !== "online") return;
    this.#watching = watch;
    const ack = await this.#client.request("lobby", { watch }).catch(() => null);
    if (!ack || !watch) return;
    /** @type {{online: number, people: Person[], history: Chat[], rooms: Listing[]}} */
    const { online, people, history, rooms } = ack;
    this.online = online;
    this.people = new Map(people.map((person) => [person.id, person]));
    this.rooms = new Map(rooms.map((room) => [room.code, room]));
    this.tell("history", history);
    this.tell("change", undefined);
  }
}
