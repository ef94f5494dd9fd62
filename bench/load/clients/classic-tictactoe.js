// A player of the `tictactoe` dialect. It has no acks: `progress` stands for one.

import { Socket } from "../socket.js";

const MARKS = { X: 0, O: 1, ".": null };
let queueFree = Promise.resolve();

export class Player {
  static opener = () => 0;
  view;
  updated = () => {};
  #name;
  #answered;
  #outcome;

  constructor(port, { name, reads }) {
    this.#name = name;
    this.socket = new Socket(port);
    this.socket.on("progress", (cells) => this.#receive(cells), reads);
  }

  /** A promise, since `over` comes after the last `progress`. */
  get winners() {
    return this.#outcome.then(
      (text) => ({ "U Won!": [this.seat], "U Lost!": [1 - this.seat], "Tied!": [] })[text],
    );
  }

  /** The server pairs whoever comes next, so one pair enters at a time. */
  async create() {
    const mine = queueFree;
    let paired;
    queueFree = new Promise((resolve) => (paired = resolve));
    await mine;
    await this.#enter(0);
    return paired;
  }

  async join(paired) {
    await this.#enter(1);
    paired();
  }

  act(_, { cell }, answered) {
    this.#answered = answered;
    this.socket.emit("move", `"${cell + 1}"`);
  }

  rematch(answered) {
    this.socket.emit("replayConfirm", "true");
    answered();
  }

  async #enter(seat) {
    this.seat = seat;
    await this.socket.connected;
    this.socket.emit("enter", `"${this.#name}"`);
    await this.socket.next("info");
  }

  #receive(cells) {
    if (cells === ".|".repeat(9)) this.#outcome = this.socket.next("over");
    if (cells) this.view = { board: cells.split("|", 9).map((mark) => MARKS[mark]) };
    const answered = this.#answered;
    this.#answered = undefined;
    this.updated();
    answered?.();
  }
}
