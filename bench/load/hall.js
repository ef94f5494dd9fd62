// A full hall: a lobby, waiting rooms and an arena, with visitors whose requests are timed.

import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { Load as Arena } from "./realtime.js";
import { Socket } from "./socket.js";
import { many, Timings } from "./tally.js";

const VISITS_A_SECOND = 25;
const PASSWORDS_A_SECOND = 2;

export class Load {
  #codes = [];
  #lobby = [];
  #heard = 0;
  #timings = Object.fromEntries(
    ["join", "say", "rooms", "leaderboard", "register"].map((name) => [name, new Timings()]),
  );

  constructor(Player, { port }) {
    this.port = port;
    this.arena = new Arena(Player, {
      port,
      game: "arena",
      options: { width: 1600, height: 1200, capacity: 50 },
    });
  }

  async fill(rooms, lobby, squares) {
    this.#codes = await many(rooms, async (index) => {
      const host = await this.#connect(`host${index}`);
      return (await host.call("create", { game: "tictactoe" })).code;
    });
    this.#lobby = await many(lobby, async (index) => {
      const guest = await this.#connect(`guest${index}`);
      guest.on("chat", () => this.#heard++, false);
      await guest.call("lobby");
      return guest;
    });
    await this.arena.seat(1, squares);
  }

  play() {
    this.arena.play();
    this.#every(VISITS_A_SECOND, (number) => this.#visit(number));
    // Lines come from the lobby's full channels, and nobody says more than one a second.
    this.#every(VISITS_A_SECOND, async () => {
      const guest = this.#lobby.shift();
      if (!guest) return;
      await this.#time(guest, "say", { text: "Is anybody up for a game?" });
      setTimeout(() => this.#lobby.push(guest), 1000);
    });
    this.#every(PASSWORDS_A_SECOND, async (number) => {
      const socket = await this.#connect(`member${number}`);
      await this.#time(socket, "register", {
        username: `member${number}`,
        password: `correct horse ${number}`,
      });
      socket.close();
    });
  }

  count() {
    const timings = Object.entries(this.#timings).map(([name, timings]) => timings.take(name));
    const counts = Object.assign({ heard: this.#heard }, this.arena.count(), ...timings);
    this.#heard = 0;
    return counts;
  }

  async #visit(number) {
    const socket = await this.#connect(`visitor${number}`);
    await socket.call("lobby");
    const { rooms } = await this.#time(socket, "rooms", { game: "tictactoe" });
    assert(rooms.length > 0, "No room was listed.");
    const { standings } = await this.#time(socket, "leaderboard", { game: "tictactoe" });
    assert(standings.length > 0, "The leaderboard is empty.");
    if (this.#codes.length) await this.#time(socket, "join", { code: this.#codes.pop() });
  }

  /** Starts each task on time, however slow the ones before it are. */
  async #every(perSecond, task) {
    for (let number = 0; ; number++) {
      task(number);
      await sleep(1000 / perSecond);
    }
  }

  async #time(socket, request, payload) {
    const began = performance.now();
    const answer = await socket.call(request, payload);
    this.#timings[request].add(performance.now() - began);
    return answer;
  }

  async #connect(name) {
    const socket = new Socket(this.port, { name });
    await socket.connected;
    return socket;
  }
}
