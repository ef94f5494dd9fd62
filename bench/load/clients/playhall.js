// A player of Playhall. Every file in this folder exports a `Player` with these members.

import { Socket } from "../socket.js";

export class Player {
  /** The latest view and result. Only a player who `reads` decodes them. */
  view;
  winners;
  /** Called for each update, read or not. */
  updated = () => {};
  #actions = 0;

  constructor(port, { name, reads }) {
    this.socket = new Socket(port, { name });
    this.socket.on("state", (state) => this.receive(state), reads);
    this.socket.on("refused", (refusal) => {
      throw new Error(`Refused: ${JSON.stringify(refusal)}`);
    });
    if (reads) this.socket.on("room", (room) => (this.winners = room.result?.winners));
  }

  receive(state) {
    this.view = state?.view;
    this.updated();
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

  /** Without `answered`, asks for no acknowledgement. */
  act(action, args, answered) {
    const json = `{"action":"${action}","args":${JSON.stringify(args)},"id":${++this.#actions}}`;
    this.socket.emit("act", json, answered);
  }

  rematch(answered) {
    this.socket.emit("rematch", '{"accept":true}', answered);
  }
}
