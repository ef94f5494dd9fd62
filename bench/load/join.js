// Waves of new players, who each connect and ask for any free seat at tic-tac-toe.

import { many, Timings } from "./tally.js";

export class Load {
  #players = [];
  #joins = new Timings();

  constructor(Player, { port }) {
    Object.assign(this, { Player, port });
  }

  /** Players come in pairs, so that nobody is left waiting for an opponent. */
  async arrive(pairs) {
    const join = async (name) => {
      const began = performance.now();
      const player = new this.Player(this.port, { name, reads: false });
      this.#players.push(player);
      await player.queue("tictactoe");
      this.#joins.add(performance.now() - began);
    };
    await many(pairs, (index) => Promise.all([join(`a${index}`), join(`b${index}`)]), 16);
  }

  depart() {
    for (const player of this.#players.splice(0)) player.close();
  }

  count() {
    return this.#joins.take("joins");
  }
}
