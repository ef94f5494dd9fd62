// A player of the `arena` dialect, who is seated by connecting.

import { Socket } from "../socket.js";

export class Player {
  updated = () => {};
  #squares = [];

  constructor(port, { reads }) {
    this.socket = new Socket(port);
    this.seated = this.socket.next("create");
    const receive = (squares) => {
      this.#squares = squares;
      this.updated();
    };
    this.socket.on("gamedata", receive, reads);
  }

  create() {
    return this.seated;
  }

  join() {
    return this.seated;
  }

  act(_, { dx, dy }) {
    const sideways = dx && dx !== dy;
    this.socket.emit("requestmove", sideways ? 90 - 90 * dx : 180 + 90 * dy);
  }

  players() {
    return this.#squares.map((square) => [square.id, square]);
  }
}
