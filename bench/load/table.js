// The players of one turn-based room, who take one step at a time.

export class Table {
  players = [];
  #behind = 0;
  #acknowledged = true;
  #done;

  /** Resolves once everyone is seated and has a first view. */
  async seat(makePlayer, { name, seats, hostStarts }) {
    for (let seat = 0; seat < seats; seat++) {
      const player = makePlayer(seat);
      player.updated = () => {
        this.#behind &= ~(1 << seat);
        this.#settle();
      };
      this.players.push(player);
    }
    const started = this.#expect(true);
    const [host, ...guests] = this.players;
    const code = await host.create(name);
    for (const guest of guests) await guest.join(code);
    if (hostStarts) await host.start?.();
    this.#acknowledge();
    await started;
  }

  /** Resolves once the move is acknowledged, and every seat has received its update. */
  move(seat, action, args) {
    const done = this.#expect(true);
    this.players[seat].act(action, args, this.#acknowledge);
    return done;
  }

  async rematch() {
    for (const player of this.players) {
      const done = this.#expect(player === this.players.at(-1));
      player.rematch(this.#acknowledge);
      await done;
    }
  }

  #expect(updates) {
    this.#behind = updates ? (1 << this.players.length) - 1 : 0;
    this.#acknowledged = false;
    return new Promise((resolve) => (this.#done = resolve));
  }

  #acknowledge = () => {
    this.#acknowledged = true;
    this.#settle();
  };

  #settle() {
    if (this.#acknowledged && !this.#behind) this.#done();
  }
}
