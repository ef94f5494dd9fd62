/** A player's connection to a hall, which outlasts the links that carry it. */

/** @import { Person, Room, ServerEvents, State } from "./protocol.js" */
/** @import { SocketLike } from "./socket.js" */

import { Decoder } from "./delta.js";
import { Emitter } from "./emitter.js";
import { Identity } from "./identity.js";
import { Socket } from "./socket.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
const PASSING_REFUSALS = ["busy", "rate_limited"];

/**
 * @typedef {object} Options
 * @property {string | URL} [url] the hall; by default the one that served this module
 * @property {string} [name] for a new guest
 * @property {string} [token] resumes this player rather than the tab's own
 * @property {{username: string, password: string}} [login]
 * @property {object} [auth] more fields to connect with, for the server's `authenticate` hook
 * @property {boolean} [storage] false keeps the token out of the browser's storage
 * @property {"delta" | "full"} [sync]
 * @property {("websocket" | "polling")[]} [transports] tried in this order
 * @property {SocketLike} [socket] from socket.io-client, made with `autoConnect: false`
 *
 * @typedef {"connecting" | "online" | "reconnecting" | "closed"} Status
 * @typedef {ServerEvents & {status: Status, expired: void}} Events
 * @typedef {{
 *   name: string, body: any, sent: boolean, resolve(ack: any): void, reject(why: Refusal): void,
 * }} Pending
 */

/** A request that was not carried out. The message is for the player. */
export class Refusal extends Error {
  /**
   * @param {string} code one of the protocol's, or `disconnected` if the outcome is unknown
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * Starts to connect, and returns at once. Requests wait for the connection.
 * @param {Options} [options]
 */
export function connect(options) {
  return new Client(options);
}

/** @extends {Emitter<Events>} */
export class Client extends Emitter {
  /** @type {Status} */
  status = "connecting";
  /** @type {Refusal | null} why the status is `closed` */
  closed = null;
  /** @type {Person | null} */
  player = null;
  /** @type {string | null} */
  token;
  /** @type {Room | null} */
  room = null;
  /** @type {State | null} */
  state = null;
  /** The id of the newest act. */
  lastAct = 0;

  #options;
  #socket;
  #identity;
  #life = new AbortController();
  #decoder = new Decoder();
  /** @type {Set<Pending>} */
  #pending = new Set();
  #failures = 0;
  #retry = 0;

  /** @param {Options} [options] */
  constructor(options = {}) {
    super();
    const { signal } = this.#life;
    const hall = new URL(options.url ?? new URL("..", import.meta.url), globalThis.location?.href);
    const url = new URL(`${hall.pathname.replace(/\/$/, "")}/socket.io/`, hall);
    this.#options = options;
    this.#identity = options.storage === false ? null : new Identity(`playhall ${url}`, signal);
    this.token = options.token ?? (options.login ? null : this.#identity?.token) ?? null;
    /** @type {SocketLike} */
    const socket =
      options.socket ?? new Socket(url, options.transports ?? ["websocket", "polling"]);
    this.#socket = socket;
    socket.onAny((name, payload) => this.#receive(name, payload));
    socket.on("disconnect", () => this.#lost());
    socket.on("connect_error", (error) => this.#refused(error.data));
    for (const chance of ["online", "visibilitychange"]) {
      globalThis.addEventListener?.(chance, () => this.#retry && this.#connect(), { signal });
    }
    this.#connect();
  }

  get view() {
    return this.state?.view;
  }

  /**
   * Resolves to the ack, or rejects with a {@link Refusal}.
   * @param {string} name
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  request(name, body = {}) {
    return new Promise((resolve, reject) => {
      if (this.closed) return reject(this.closed);
      const pending = { name, body, sent: false, resolve, reject };
      this.#pending.add(pending);
      if (this.status === "online") this.#send(pending);
    });
  }

  /**
   * Calls one of the game's actions exactly once, however often the link drops.
   * @param {string} action
   * @param {object} [args]
   */
  async act(action, args = {}) {
    if (!this.room) throw new Refusal("not_seated", "You are not in a room.");
    return this.request("act", { action, args, id: ++this.lastAct });
  }

  /** The round trip to the server, in milliseconds. */
  async ping() {
    const start = performance.now();
    await this.request("ping");
    return performance.now() - start;
  }

  /** @param {Refusal} [why] */
  close(why = new Refusal("disconnected", "The connection is closed.")) {
    if (this.closed) return;
    this.closed = why;
    this.#life.abort();
    clearTimeout(this.#retry);
    this.#socket.disconnect();
    this.#abandon(() => true, why);
    this.#become("closed");
  }

  #connect() {
    clearTimeout(this.#retry);
    this.#retry = 0;
    this.#authenticate();
    this.#socket.connect();
  }

  #authenticate() {
    const { name = "Guest", login, sync = "delta", auth } = this.#options;
    const who = this.token ? { token: this.token } : (login ?? { name });
    this.#socket.auth = { sync, ...who, ...auth };
  }

  /** @param {{error: string, message: string}} [refusal] left out if the server was not reached */
  #refused(refusal) {
    if (!refusal || (this.player && PASSING_REFUSALS.includes(refusal.error))) return this.#lost();
    if (refusal.error === "bad_token" && !this.#options.token) {
      this.#identity?.forget();
      this.token = null;
      if (!this.player) {
        this.tell("expired", undefined);
        return this.#lost();
      }
    }
    if (refusal.error === "busy") this.#lost();
    else this.close(new Refusal(refusal.error, refusal.message));
  }

  #lost() {
    if (this.closed) return;
    const unknown = new Refusal("disconnected", "The connection dropped before the answer came.");
    this.#abandon(({ name, sent }) => sent && name !== "act", unknown);
    if (this.player) this.#become("reconnecting");
    if (this.#socket.active || this.#retry) return;
    // Random, so that a server that comes back does not get everyone at once.
    const wait = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
    this.#retry = setTimeout(() => this.#connect(), wait * (0.5 + Math.random() / 2));
  }

  /**
   * @param {string} name
   * @param {any} payload
   */
  #receive(name, payload) {
    if (name === "delta") return this.#show(this.#decoder.delta(payload));
    if (name === "state") return this.#show(this.#decoder.state(payload));
    if (name === "welcome") this.#welcome(payload);
    else if (name === "room") this.#enter(payload);
    else if (name === "left" && payload.code === this.room?.code) this.#enter(null);
    else if (name === "goodbye") this.#part(payload);
    this.tell(/** @type {keyof ServerEvents} */ (name), payload);
  }

  /** @param {State} state */
  #show(state) {
    this.state = state;
    this.tell("state", state);
  }

  /** @param {ServerEvents["welcome"]} welcome */
  #welcome({ player, token }) {
    const resumed = this.token !== null;
    this.player = player;
    this.token = token;
    this.#identity?.keep(token, !!this.#options.login);
    this.#authenticate();
    this.#failures = 0;
    if (this.status === "online") return;
    if (!resumed) return queueMicrotask(() => this.#settle());
    // No event says that there is no room to resume, so ask.
    this.#socket.emit("resync", {}, ({ error }) => {
      if (error === "not_seated" && this.room) this.#regain(this.room);
      else this.#settle();
    });
  }

  /**
   * The server keeps no place for a spectator, who can just come in again.
   * @param {Room} room
   */
  #regain({ code, you }) {
    /** @param {{ok: boolean, message: string}} outcome */
    const done = ({ ok, message }) => {
      if (!ok) this.#receive("left", { code, reason: "timeout", message });
      this.#settle();
    };
    if (you === null) this.#socket.emit("join", { code, spectate: true }, done);
    else done({ ok: false, message: "You were away for too long, and lost your seat." });
  }

  #settle() {
    if (this.closed || !this.#socket.connected) return;
    for (const pending of this.#pending) this.#send(pending);
    this.#become("online");
  }

  /** @param {Room | null} room */
  #enter(room) {
    const moved = room?.code !== this.room?.code;
    if (moved || room?.match !== this.room?.match) {
      this.state = null;
      // An act that was meant for one match is never retried in another.
      const over = new Refusal("wrong_phase", "That match is over.");
      const resuming = this.status !== "online";
      this.#abandon(({ name }) => resuming && name === "act", over);
    }
    this.room = room;
    this.lastAct = Math.max(this.lastAct, room?.last_id ?? 0);
  }

  /** @param {ServerEvents["goodbye"]} goodbye */
  #part({ reason, message }) {
    if (reason === "replaced") this.#identity?.disown();
    else if (reason !== "banned") this.#identity?.forget();
    this.close(new Refusal(reason, message));
  }

  /** @param {Pending} pending */
  #send(pending) {
    pending.sent = true;
    this.#socket.emit(pending.name, pending.body, (ack) => {
      this.#pending.delete(pending);
      if (!ack.ok) return pending.reject(new Refusal(ack.error, ack.message));
      if (pending.name === "rename" || pending.name === "register") this.player = ack.player;
      pending.resolve(ack);
    });
  }

  /**
   * @param {(pending: Pending) => boolean} which
   * @param {Refusal} why
   */
  #abandon(which, why) {
    for (const pending of this.#pending) {
      if (which(pending) && this.#pending.delete(pending)) pending.reject(why);
    }
  }

  /** @param {Status} status */
  #become(status) {
    if (status === this.status) return;
    this.status = status;
    this.tell("status", status);
  }
}
