// A Socket.IO connection that parses only the events that somebody listens to.

import { BINARY, Link, TEXT } from "./link.js";

const [OPEN, PING, MESSAGE] = Buffer.from("024");
const [CONNECT, EVENT, ACK, BINARY_EVENT] = Buffer.from("0235");
const [BRACKET, QUOTE] = Buffer.from('["');
const PLAIN_OK = Buffer.from('[{"ok":true}');

function startsWith(data, at, prefix) {
  for (let i = 0; i < prefix.length; i++) if (data[at + i] !== prefix[i]) return false;
  return true;
}

export class Socket {
  #link;
  #namespace;
  #auth;
  #listeners = [];
  #attachmentListener;
  #acks = 0;
  #answered;

  constructor(port, auth, namespace = "") {
    this.#auth = auth ? JSON.stringify(auth) : "";
    this.#namespace = namespace && `/${namespace},`;
    this.connected = new Promise((resolve) => (this.#answered = resolve));
    this.#link = new Link(port, "/socket.io/?EIO=4&transport=websocket", this.#receive.bind(this));
  }

  /** Calls `listener` for each such event: with its arguments if `parse`, else with none. */
  on(name, listener, parse = true) {
    this.#listeners.push({ name: Buffer.from(`${name}"`), listener, parse });
  }

  /** Resolves with the first argument of the next such event. */
  next(name) {
    return new Promise((resolve) => {
      const listener = (payload) => {
        this.#listeners = this.#listeners.filter((each) => each.listener !== listener);
        resolve(payload);
      };
      this.on(name, listener);
    });
  }

  /** `json` is the event's arguments. `answered` is called on an ack; a refusal ends the load. */
  emit(name, json, answered) {
    if (answered) this.#answered = answered;
    const id = answered ? this.#acks++ : "";
    this.#link.send(TEXT, `42${this.#namespace}${id}["${name}",${json}]`);
  }

  /** Resolves with the ack. One request is open at a time. */
  call(name, payload = {}) {
    return new Promise((resolve) => this.emit(name, JSON.stringify(payload), resolve));
  }

  close() {
    this.#link.close();
  }

  #receive(data, start, end, opcode) {
    if (opcode === BINARY) {
      const found = this.#attachmentListener;
      return found?.listener(found.parse ? data.subarray(start, end) : undefined);
    }
    if (data[start] === OPEN) return this.#link.send(TEXT, `40${this.#namespace}${this.#auth}`);
    if (data[start] === PING) return this.#link.send(TEXT, "3");
    const kind = data[start] === MESSAGE && data[start + 1];
    if (kind === CONNECT) return this.#answered();
    let at = start + 2;
    while (at < end && data[at] !== BRACKET) at++;
    if (kind === ACK) {
      if (startsWith(data, at, PLAIN_OK)) return this.#answered();
      const [answer] = JSON.parse(data.utf8Slice(at, end));
      if (answer.ok && !answer.duplicate) return this.#answered(answer);
    }
    if ((kind !== EVENT && kind !== BINARY_EVENT) || data[at + 1] !== QUOTE) {
      throw new Error(`The server answered ${data.utf8Slice(start, end)}`);
    }
    this.#attachmentListener = undefined;
    for (const each of this.#listeners) {
      if (!startsWith(data, at + 2, each.name)) continue;
      if (kind === BINARY_EVENT) this.#attachmentListener = each;
      else if (each.parse) each.listener(...JSON.parse(data.utf8Slice(at, end)).slice(1));
      else each.listener();
    }
  }
}
