// Visitors who come, play, err, drop, return and go. Prints its counts once they have all gone.

import { setTimeout as sleep } from "node:timers/promises";
import { Link, TEXT } from "../load/link.js";

const [port, connections, seconds] = process.argv.slice(2).map(Number);
const ends = Date.now() + seconds * 1000;
const RAMP_MS = Math.min(60_000, seconds * 250);
const STAY_MS = 90_000;
const BEAT_MS = 4000;
const HANDS = ["rock", "paper", "scissors"];
const CHARACTERS = ["knight", "archer", "bomber", "ninja", "frost", "vampire", "golem", "thief"];
const READ = ["welcome", "room", "left", "state"].map((name) => Buffer.from(`42["${name}",`));

const counts = { guests: 0, returns: 0, drops: 0, moves: 0, refusals: 0, rematches: 0 };
const chance = (share) => Math.random() < share;
const any = (items) => items[Math.floor(Math.random() * items.length)];
const pause = (ms) => sleep(Math.max(0, Math.min(ms * (0.5 + Math.random()), ends - Date.now())));

class Visitor {
  room;
  view;
  #link;
  #waiting;

  /** Resolves once welcomed, and back in any seat that was kept. */
  async connect() {
    counts[this.token ? "returns" : "guests"]++;
    const auth = { ...(this.token ? { token: this.token } : { name: "Soak" }), sync: "delta" };
    this.room = this.view = undefined;
    this.#link = new Link(port, "/socket.io/?EIO=4&transport=websocket", (data, start, end) => {
      const head = data.latin1Slice(start, Math.min(end, start + 2));
      if (head === "0{") this.#link.send(TEXT, `40${JSON.stringify(auth)}`);
      else if (head === "2") this.#link.send(TEXT, "3");
      else if (head === "44") throw new Error(`Turned away: ${data.utf8Slice(start, end)}`);
      else if (head === "43") this.#waiting(JSON.parse(data.utf8Slice(start + 3, end))[0]);
      else if (READ.some((name) => !name.compare(data, start, Math.min(end, start + name.length))))
        this.#hear(...JSON.parse(data.utf8Slice(start + 2, end)));
    });
    await new Promise((resolve) => (this.#waiting = resolve));
    await this.call("ping");
  }

  #hear(name, payload) {
    if (name === "state") this.view = payload.view;
    else if (name === "room") this.room = payload;
    else if (name === "left") this.room = undefined;
    else {
      this.token = payload.token;
      this.#waiting();
    }
  }

  async call(name, body = {}) {
    this.#link.send(TEXT, `421${JSON.stringify([name, body])}`);
    const ack = await new Promise((resolve) => (this.#waiting = resolve));
    if (!ack.ok) counts.refusals++;
    else if (name === "act") counts.moves++;
    else if (name === "rematch" && body.accept) counts.rematches++;
    return ack;
  }

  act(action, args) {
    return this.call("act", { action, args });
  }

  close() {
    this.#link.close();
  }
}

const steer = (visitor) => visitor.act("steer", { dx: any([-1, 0, 1]), dy: any([-1, 0, 1]) });
const MOVES = {
  arena: steer,
  brawl: (visitor) => (chance(0.3) ? visitor.act("attack", {}) : steer(visitor)),
  rps: (visitor) => (visitor.view.hand ? null : visitor.act("throw", { hand: any(HANDS) })),
  tictactoe(visitor) {
    const { board, turn } = visitor.view;
    const free = [...board.keys()].filter((cell) => board[cell] === null);
    if (turn === visitor.room.you || chance(0.05)) return visitor.act("place", { cell: any(free) });
  },
};
const MISTAKES = [
  ["join", { code: "ZZZZZZ" }],
  ["act", { action: "fly" }],
  ["queue", { game: "chess" }],
  ["create", { game: "rps", options: { wins: 0 } }],
];

function play(visitor, game) {
  const { room } = visitor;
  if (!room) return visitor.call("queue", { game, ranked: game !== "arena" && visitor.ranked });
  const ready = room.seats.find(({ seat }) => seat === room.you)?.ready;
  if (room.phase === "playing") return visitor.view && MOVES[room.game](visitor);
  if (room.phase === "finished" && (room.seats.length < 2 || chance(0.1)))
    return visitor.call("leave");
  if (room.phase === "finished") return ready || visitor.call("rematch", { accept: true });
  if (!ready)
    return visitor.call("pick", { character: any(CHARACTERS) }).then(() => visitor.call("ready"));
}

function host(visitor) {
  if (!visitor.room) return visitor.call("create", { game: "tictactoe", private: chance(0.5) });
  if (visitor.room.phase !== "waiting") return play(visitor, "tictactoe");
  if (chance(0.05)) return visitor.call("add_bot");
}

async function wander(visitor) {
  if (chance(0.9)) return;
  const page = await visitor.call("rooms", { game: "tictactoe", watchable: true });
  const code = any(page.rooms ?? [])?.code;
  await visitor.call(
    ...any([
      ["lobby", { watch: chance(0.3) }],
      ["join", { code, spectate: true }],
      ["leave"],
      ["create_party"],
      ["leave_party"],
      ["profile"],
      ["leaderboard", { game: "rps" }],
    ]),
  );
}

/** Of every thousand places, six are in realtime games, which cost far more. */
function pastime(place) {
  const share = (place * 37) % 1000;
  if (place % 1000 < 3) return (visitor) => play(visitor, "arena");
  if (place % 1000 < 6) return (visitor) => play(visitor, "brawl");
  if (share < 400) return (visitor) => play(visitor, "tictactoe");
  if (share < 650) return (visitor) => play(visitor, "rps");
  return share < 750 ? host : wander;
}

async function occupy(place) {
  const step = pastime(place);
  let visitor = new Visitor();
  await sleep((RAMP_MS * place) / connections);
  while (Date.now() < ends) {
    await visitor.connect();
    visitor.ranked = place % 3 === 0;
    const leaves = Math.min(ends, Date.now() + 2 * STAY_MS * Math.random());
    while (Date.now() < leaves) {
      if (chance(0.01)) await visitor.call(...any(MISTAKES));
      else if (chance(0.003)) await visitor.call("say", { text: "Good game" });
      else await step(visitor);
      await pause(BEAT_MS);
    }
    if (visitor.room && chance(0.3)) await visitor.call("leave");
    else if (visitor.room) counts.drops++;
    visitor.close();
    if (chance(0.4)) visitor = new Visitor();
    await pause(300);
  }
}

setTimeout(() => process.exit(2), (seconds + 120) * 1000).unref();
await Promise.all(Array.from({ length: connections }, (_, place) => occupy(place)));
console.log(JSON.stringify(counts));
