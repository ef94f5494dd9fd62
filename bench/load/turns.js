// Rooms of tic-tac-toe, played to the end and rematched, flat out or at a set rate.

import assert from "node:assert";
import { winsAt } from "../peers/rules/tictactoe.js";
import { Table } from "./table.js";
import { dice, many, Timings } from "./tally.js";

// Keeps a few rooms on a fast server within Playhall's default of 120 messages a second.
const MOST_MOVES_A_ROOM = 120;

export class Load {
  game = { name: "tictactoe", seats: 2 };
  auditEvery = 10;
  tables = [];
  #ready = [];
  #rate = Infinity;
  #allowance = 0;
  #refilled = performance.now();
  #releasing = false;
  #moves = new Timings();
  #matches = 0;
  #active = new Set();

  constructor(Player, { port }) {
    Object.assign(this, { Player, port });
  }

  /** Seats more rooms, until there are `rooms`. */
  async seat(rooms) {
    const first = this.tables.length;
    this.tables.push(...(await many(rooms - first, (index) => this.open(first + index))));
  }

  async open(index) {
    const table = new Table();
    table.audited = index % this.auditEvery === 0;
    const player = (seat) =>
      new this.Player(this.port, { name: `p${index}-${seat}`, reads: table.audited });
    await table.seat(player, this.game);
    return table;
  }

  /** Starts matches whose players hang up at once. One room in a hundred is kept for `resume`. */
  async abandon(rooms) {
    await many(rooms, async (index) => {
      const table = await this.open(index);
      for (const player of table.players) player.close();
      if (index % 100 === 0) this.tables.push(table);
    });
  }

  /** Has every player resume at another server, and get a view. */
  async resume(port) {
    const players = this.tables.flatMap((table) => table.players);
    await many(players.length, (index) => players[index].resume(port));
  }

  play() {
    setInterval(() => this.#release(), 1);
    this.tables.forEach(async (table, index) => {
      const roll = dice(index);
      for (let match = 0; ; match++) {
        await this.playMatch(table, match, roll);
        this.#matches++;
        await table.rematch();
      }
    });
  }

  pace(movesASecond) {
    this.#rate = movesASecond;
    this.#allowance = 0;
  }

  count() {
    const counts = {
      ...this.#moves.take("moves"),
      matches: this.#matches,
      rooms: this.#active.size,
    };
    this.#matches = 0;
    this.#active.clear();
    return counts;
  }

  async playMatch(table, match, roll) {
    const board = Array(9).fill(null);
    const free = [...board.keys()];
    for (let seat = this.Player.opener?.() ?? match % 2; ; seat = 1 - seat) {
      const [cell] = free.splice(roll(free.length), 1);
      board[cell] = seat;
      await this.move(table, seat, "place", { cell });
      const won = winsAt(board, cell);
      if (table.audited)
        for (const player of table.players) assert.equal(player.view.board[cell], seat);
      if (!won && free.length) continue;
      if (table.audited) assert.deepEqual(await table.players[seat].winners, won ? [seat] : []);
      return;
    }
  }

  async move(table, seat, action, args) {
    await new Promise((resolve) => this.#ready.push(resolve));
    const sent = performance.now();
    await table.move(seat, action, args);
    this.#moves.add(performance.now() - sent);
    this.#active.add(table);
    if (!this.#releasing) {
      this.#releasing = true;
      setImmediate(() => this.#release());
    }
  }

  /** Lets the rooms that have waited longest make their next move. */
  #release() {
    const now = performance.now();
    const rooms = this.tables.length;
    const rate = Math.min(this.#rate, rooms * MOST_MOVES_A_ROOM);
    this.#allowance = Math.min(rooms, this.#allowance + ((now - this.#refilled) / 1000) * rate);
    this.#refilled = now;
    this.#releasing = false;
    const released = this.#ready.splice(0, Math.floor(this.#allowance));
    this.#allowance -= released.length;
    for (const resolve of released) resolve();
  }
}
