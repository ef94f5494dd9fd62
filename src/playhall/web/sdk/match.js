/** What a game's page sees of one match, live or replayed. */

/** @import { Client, Refusal } from "./client.js" */
/** @import { Character, GameEvent, Room, State } from "./protocol.js" */

import { Emitter } from "./emitter.js";

const PING_MS = 2000;
const COLORS = "#ff7a6b #4cc9f0 #ffc857 #6ee7a0 #c792ff #ff8fc7 #b5e655 #ffa45c".split(" ");

/**
 * @template View
 * @typedef {{view: View, state: State, event: GameEvent, refused: Refusal, resumed: void}} Events
 */

/**
 * @template [View=any]
 * @extends {Emitter<Events<View>>}
 */
export class Match extends Emitter {
  /** @type {Character[]} the game's characters; the site fills them in */
  characters = [];
  #client;
  #life = new AbortController();
  #shownAt = performance.now();
  /** @type {Map<number, string>} */
  #names = new Map();
  /** @type {number | null} */
  #ping = null;
  #pinging = false;

  /**
   * @param {Room} room
   * @param {State} state
   * @param {Client} [client] feeds the match and carries its acts; a replay has none
   */
  constructor(room, state, client) {
    super();
    this.room = room;
    this.state = state;
    this.#client = client;
    this.#learnNames();
    client?.on("state", (next) => this.show(this.room, next), this.signal);
    client?.on("room", (next) => next.match === room.match && this.show(next), this.signal);
    client?.on("event", (event) => this.tell("event", event), this.signal);
    client?.on("status", (now) => now === "online" && this.tell("resumed", undefined), this.signal);
  }

  /** @returns {View} */
  get view() {
    return this.state.view;
  }

  /** The viewer's seat; null for a spectator. */
  get seat() {
    return this.room.you;
  }

  get replay() {
    return !this.#client;
  }

  /** Whether the viewer can act: seated, in a live match that is not over. */
  get active() {
    return !this.replay && this.seat !== null && this.room.phase === "playing";
  }

  /** Aborted when the page is unmounted. */
  get signal() {
    return this.#life.signal;
  }

  /** Seconds since the view arrived, while the match clock runs. */
  get age() {
    const running = !this.replay && this.room.phase === "playing";
    return running ? (performance.now() - this.#shownAt) / 1000 : 0;
  }

  /** The match clock, in seconds. */
  get time() {
    return (this.state.time ?? 0) + this.age;
  }

  /** The round trip in milliseconds, or null until known. It is measured once a page asks. */
  get ping() {
    if (!this.#pinging) this.#measure();
    return this.#ping;
  }

  /** The id of the newest act, as `state.last_id` will report it. */
  get lastAct() {
    return this.#client?.lastAct ?? 0;
  }

  /** @param {number} seat */
  name(seat) {
    return this.#names.get(Number(seat)) ?? `Seat ${Number(seat) + 1}`;
  }

  /**
   * The colour by which the site marks a seat.
   * @param {number | string} seat Keys of a view are strings.
   */
  color(seat) {
    return seatColor(Number(seat));
  }

  /**
   * A `view` listener is called at once, and then whenever the view or the room changes.
   * @type {Emitter<Events<View>>["on"]}
   */
  on = (name, listener, signal) => {
    const off = super.on(name, listener, signal);
    if (name === "view") listener(/** @type {any} */ (this.view));
    return off;
  };

  /**
   * Resolves to whether the action was accepted. A refusal goes to the `refused` listeners.
   * @param {string} action
   * @param {object} [args]
   */
  async act(action, args) {
    try {
      await this.#client?.act(action, args);
      return !this.replay;
    } catch (refusal) {
      if (!this.signal.aborted) this.tell("refused", /** @type {Refusal} */ (refusal));
      return false;
    }
  }

  /**
   * Calls `draw` on each animation frame until the page is unmounted.
   * @param {(now: number) => void} draw
   */
  frames(draw) {
    const frame = () => {
      if (this.signal.aborted) return;
      draw(performance.now());
      requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }

  /**
   * @param {Room} room
   * @param {State} [state]
   */
  show(room, state) {
    const changed = room !== this.room;
    this.room = room;
    if (changed) this.#learnNames();
    if (state) {
      this.state = state;
      this.#shownAt = performance.now();
      this.tell("state", state);
    }
    this.tell("view", this.view);
  }

  close() {
    this.#life.abort();
  }

  // Names are kept, since a view may still show a seat whose player has left.
  #learnNames() {
    for (const { seat, name } of this.room.seats) this.#names.set(seat, name);
  }

  async #measure() {
    this.#pinging = true;
    while (this.#client && !this.signal.aborted) {
      const online = this.#client.status === "online";
      this.#ping = online ? await this.#client.ping().then(Math.round, () => null) : null;
      await new Promise((resolve) => setTimeout(resolve, PING_MS));
    }
  }
}

/** @param {number} seat */
export function seatColor(seat) {
  return COLORS[seat % COLORS.length];
}
