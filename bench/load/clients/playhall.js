// A player of Playhall. Each other file in this folder has those of these members that its works need.

import { Decoder } from "../../../src/playhall/web/sdk/delta.js";
import { Socket } from "../socket.js";

export class Player {
  /** The latest view and result. Only a player who `reads` decodes them. */
  view;
  winners;
  /** Called for each update, read or not. */
  updated = () => {};
  tick;
  #actions = 0;
  #reads;
  #token;

  constructor(port, { name, reads, sync }) {
    this.#reads = reads;
    this.#connect(port, { name, sync });
  }

  #connect(port, auth) {
    const reads = this.#reads;
    const decoder = reads && auth.sync ? new Decoder() : undefined;
    this.socket = new Socket(port, auth);
    this.socket.on("state", (state) => this.receive(decoder?.state(state) ?? state), reads);
    if (auth.sync) this.socket.on("delta", (delta) => this.receive(decoder?.delta(delta)), reads);
    this.socket.next("welcome").then(({ token }) => (this.#token = token));
    this.socket.on("refused", (refusal) => {
      throw new Error(`Refused: ${JSON.stringify(refusal)}`);
    });
    if (reads) this.socket.on("room", (room) => (this.winners = room.result?.winners));
  }

  receive(state) {
    this.view = state?.view;
    this.tick = state?.tick;
    this.updated();
  }

  async resume(port) {
    this.close();
    this.#connect(port, { token: this.#token });
    await this.socket.next("state");
  }

  /** The players in a realtime view, each with its key. */
  players() {
    return Object.entries(this.view.players);
  }

  /** Opens a room, sits in it, and returns its code. */
  async create(game, options) {
    await this.socket.connected;
    return (await this.socket.call("create", { game, options })).code;
  }

  async join(code) {
    await this.socket.connected;
    await this.socket.call("join", { code });
  }

  start() {
    return this.socket.call("start");
  }

  /** Resolves once seated with a first view. */
  async queue(game) {
    await this.socket.connected;
    const viewed = new Promise((resolve) => (this.updated = resolve));
    await Promise.all([viewed, this.socket.call("queue", { game })]);
  }

  /** Without `answered`, asks for no acknowledgement. */
  act(action, args, answered) {
    const json = `{"action":"${action}","args":${JSON.stringify(args)},"id":${++this.#actions}}`;
    this.socket.emit("act", json, answered);
  }

  rematch(answered) {
    this.socket.emit("rematch", '{"accept":true}', answered);
  }

  close() {
    this.socket.close();
  }
}
