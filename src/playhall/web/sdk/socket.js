/** A Socket.IO 5 client for text on the main namespace, with the stock client's method names. */

/** @import { Link, Transport } from "./transports.js" */

import { Emitter } from "./emitter.js";
import { polling, websocket } from "./transports.js";

const OPENING_MS = 5000;
const MESSAGE = /^4(\d)(\d*)(.*)$/s;

/**
 * What the SDK needs of a socket. One from socket.io-client has it all.
 * @typedef {{
 *   auth: any, connected: boolean, active: boolean, connect(): unknown, disconnect(): unknown,
 *   on(name: "connect" | "connect_error" | "disconnect", listener: (why: any) => void): unknown,
 *   onAny(listener: (name: string, payload: any) => void): unknown,
 *   emit(name: string, payload: object, acked: (ack: any) => void): void,
 * }} SocketLike
 */

/** @typedef {{connect: void, connect_error: object, disconnect: void, any: any[]}} Events */

/** @extends {Emitter<Events>} */
export class Socket extends Emitter {
  auth = {};
  connected = false;
  /** Whether it reconnects by itself. That is left to the client. */
  active = false;

  #url;
  #transports;
  /** @type {Link | null} */
  #link = null;
  /** @type {Map<number, (ack: any) => void>} */
  #acks = new Map();
  #nextAck = 0;
  /** @type {Transport[]} */
  #fallbacks = [];
  #silenceMs = OPENING_MS;
  #heardAt = 0;
  #watchdog = 0;

  /**
   * @param {URL} url
   * @param {("websocket" | "polling")[]} transports tried in this order
   */
  constructor(url, transports) {
    super();
    this.#url = url;
    this.#transports = transports.map((name) => ({ websocket, polling })[name]);
  }

  connect() {
    if (!this.#link) this.#open(this.#transports);
  }

  disconnect() {
    if (this.connected) this.#link?.send("41");
    this.#fallbacks = [];
    if (this.#link) this.#lose();
  }

  /** @param {(name: string, payload: any) => void} listener */
  onAny(listener) {
    this.on("any", ([name, payload]) => listener(name, payload));
  }

  /** @type {SocketLike["emit"]} */
  emit(name, payload, acked) {
    this.#acks.set(this.#nextAck, acked);
    this.#link?.send(`42${this.#nextAck++}${JSON.stringify([name, payload])}`);
  }

  /** @param {Transport[]} transports */
  #open([transport, ...fallbacks]) {
    this.#fallbacks = fallbacks;
    this.#link = transport(
      this.#url,
      (packet) => this.#receive(packet),
      () => this.#lose(),
    );
    this.#silenceMs = OPENING_MS;
    this.#heardAt = performance.now();
    this.#watch();
  }

  #watch() {
    const left = this.#heardAt + this.#silenceMs - performance.now();
    if (left <= 0) this.#lose();
    else this.#watchdog = setTimeout(() => this.#watch(), left);
  }

  /** @param {object} [refusal] */
  #lose(refusal) {
    const wasConnected = this.connected;
    clearTimeout(this.#watchdog);
    this.#link?.close();
    this.#link = null;
    this.#acks.clear();
    this.connected = false;
    if (this.#fallbacks.length) this.#open(this.#fallbacks);
    else if (wasConnected) this.tell("disconnect", undefined);
    else this.tell("connect_error", refusal ?? {});
  }

  /** @param {string} packet */
  #receive(packet) {
    this.#heardAt = performance.now();
    // Heartbeats are answered here and never from a timer, which a background tab would delay.
    if (packet === "2") return this.#link?.send("3");
    if (packet === "1") return this.#lose();
    if (packet[0] === "0") {
      const { pingInterval, pingTimeout } = JSON.parse(packet.slice(1));
      this.#silenceMs = pingInterval + pingTimeout;
      this.#fallbacks = [];
      return this.#link?.send(`40${JSON.stringify(this.auth)}`);
    }
    const [, kind, id, json] = MESSAGE.exec(packet) ?? [];
    switch (kind) {
      case "0":
        this.connected = true;
        return this.tell("connect", undefined);
      case "1":
        return this.#lose();
      case "2":
        return this.tell("any", JSON.parse(json));
      case "3":
        this.#acks.get(Number(id))?.(JSON.parse(json)[0]);
        return void this.#acks.delete(Number(id));
      case "4":
        return this.#lose(JSON.parse(json));
    }
  }
}
