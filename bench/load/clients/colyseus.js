// A player of Colyseus: a seat reserved over HTTP, then the room's own WebSocket.

import http from "node:http";
import { json } from "node:stream/consumers";
import { decode, Reflection } from "@colyseus/schema";
import { pack } from "msgpackr";
import { BINARY, Link } from "../link.js";

const [JOIN, ERROR, DATA, STATE, PATCH, REQUEST, RESPONSE] = [10, 11, 13, 14, 15, 21, 22];

export class Player {
  view;
  updated = () => {};
  #port;
  #name;
  #reads;
  #link;
  #decoder;
  #answered;

  constructor(port, { name, reads }) {
    this.#port = port;
    this.#name = name;
    this.#reads = reads;
  }

  get winners() {
    return this.view.over ? [...this.view.winners] : undefined;
  }

  players() {
    return [...this.view.players];
  }

  create(game, options) {
    return this.#enter(`create/${game}`, options);
  }

  join(code) {
    return this.#enter(`joinById/${code}`);
  }

  queue(game) {
    return this.#enter(`joinOrCreate/${game}`);
  }

  act(action, args, answered) {
    this.#answered = answered;
    // With one request open at a time, its id can always be 0.
    const head = Buffer.from(answered ? [REQUEST, 0] : [DATA]);
    this.#link.send(BINARY, Buffer.concat([head, pack(action), pack(args)]));
  }

  rematch(answered) {
    this.act("rematch", true, answered);
  }

  close() {
    this.#link.close();
  }

  async #enter(method, options) {
    const response = await new Promise((resolve) => {
      // A connection of its own, as each player's browser would have.
      const how = { method: "POST", agent: false, headers: { "content-type": "application/json" } };
      http
        .request(`http://127.0.0.1:${this.#port}/matchmake/${method}`, how, resolve)
        .end(JSON.stringify({ name: this.#name, ...options }));
    });
    const seat = await json(response);
    if (!seat.sessionId) throw new Error(`No seat: ${JSON.stringify(seat)}`);
    const path = `/${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`;
    this.#link = new Link(this.#port, path, this.#receive.bind(this));
    await new Promise((resolve) => (this.#answered = resolve));
    return seat.roomId;
  }

  #receive(data, start, end) {
    const code = data[start];
    if (code === PATCH || code === STATE) {
      this.#decoder?.decode(data.subarray(start, end), { offset: 1 });
      this.updated();
      if (code === STATE) this.#answered();
    } else if (code === RESPONSE && data[start + 2] === 0) {
      this.#answered();
    } else if (code === JOIN) {
      if (this.#reads) this.#readSchema(data.subarray(start, end));
      this.#link.send(BINARY, Buffer.from([JOIN]));
    } else if (code === RESPONSE || code === ERROR) {
      throw new Error(`Refused: ${data.latin1Slice(start, end)}`);
    }
  }

  #readSchema(message) {
    const cursor = { offset: 1 };
    for (const _ of ["token", "serializer"]) cursor.offset += 1 + message[cursor.offset];
    const size = decode.number(message, cursor);
    this.#decoder = Reflection.decode(message.subarray(0, cursor.offset + size), cursor);
    this.view = this.#decoder.state;
  }
}
