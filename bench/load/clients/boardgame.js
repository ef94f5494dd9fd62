// A player of boardgame.io. It has no acks: the update that a move causes stands for one.

import { Socket } from "../socket.js";

export class Player {
  view;
  winners;
  updated = () => {};
  #updates = 0;
  #answered;

  constructor(port, { reads }) {
    this.socket = new Socket(port, null, "tictactoe");
    this.socket.on("update", (_, state) => this.#receive(state), reads);
  }

  /** The room's "code" is shared by its players, who count moves in it. */
  async create() {
    const match = { id: crypto.randomUUID().slice(0, 13), seats: 0, moves: 0 };
    await this.join(match);
    return match;
  }

  async join(match) {
    this.match = match;
    this.seat = match.seats++;
    await this.socket.connected;
    this.socket.emit("sync", `"${match.id}","${this.seat}",null,2`);
    await this.socket.next("sync");
    this.updated();
  }

  act(type, args, answered) {
    const playerID = String(this.seat);
    const move = { type: "MAKE_MOVE", payload: { type, args: [args], playerID } };
    this.#answered = answered;
    this.socket.emit(
      "update",
      JSON.stringify([move, this.match.moves++, this.match.id, playerID]).slice(1, -1),
    );
  }

  rematch(answered) {
    this.act("rematch", null, answered);
  }

  #receive(state) {
    this.view = state?.G;
    this.winners = state?.G.winners;
    if (++this.#updates < this.match.moves) return;
    const answered = this.#answered;
    this.#answered = undefined;
    this.updated();
    answered?.();
  }
}
