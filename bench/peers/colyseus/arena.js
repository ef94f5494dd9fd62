// The arena on Colyseus. With a `sight`, each client has a StateView of exactly what is that near.

import { Encoder, schema, StateView, t } from "@colyseus/schema";
import { Arena } from "../rules/arena.js";
import { TickingRoom } from "./ticking.js";

// The patches of all views are encoded into one buffer.
Encoder.BUFFER_SIZE = 512 * 1024;

const AROUND = [-1024, 0, 1024].flatMap((column) => [column - 1, column, column + 1]);

const Square = schema(
  { x: t.uint16(), y: t.uint16(), color: t.string(), name: t.string(), score: t.uint16() },
  "Square",
);
const Gem = schema({ x: t.uint16(), y: t.uint16() }, "Gem");
const Leader = schema({ seat: t.uint16(), name: t.string(), score: t.uint16() }, "Leader");
const Scene = schema({ players: t.map(Square), gems: t.map(Gem), top: t.array(Leader) }, "Scene");
const World = schema(
  { players: t.map(Square).view(), gems: t.map(Gem).view(), top: t.array(Leader) },
  "World",
);

export class GameRoom extends TickingRoom {
  /** The rules run on plain objects, which are faster to read. Each has its schema as `shown`. */
  gems = new Map();
  scored = true;

  onCreate(options) {
    this.maxClients = options.capacity;
    this.sight = options.sight;
    this.state = this.sight ? new World() : new Scene();
    this.arena = new Arena(options);
    this.onMessage("steer", (client, heading) => this.arena.steer(client.userData.square, heading));
    this.startTicking(options.send_rate ?? 60);
  }

  onJoin(client, { name }) {
    const square = this.arena.join(name);
    const { x, y, color, score } = square;
    square.shown = new Square({ x, y, color, name, score });
    this.state.players.set(String(square.seat), square.shown);
    client.userData = { square, seen: [] };
    if (this.sight) client.view = new StateView();
  }

  tick() {
    if (this.arena.tick()) this.scored = true;
  }

  onBeforePatch() {
    for (const { shown, x, y } of this.arena.squares) {
      shown.x = x;
      shown.y = y;
    }
    if (this.scored) this.showScores();
    if (this.sight) this.updateViews();
  }

  showScores() {
    const { arena, state } = this;
    this.scored = false;
    for (const { shown, score } of arena.squares) shown.score = score;
    arena.top.forEach((leader, place) => {
      if (place < state.top.length) state.top[place].assign(leader);
      else state.top.push(new Leader(leader));
    });
    for (const [plot, gem] of this.gems) {
      if (arena.gems.get(plot) === gem) continue;
      gem.taken = true;
      this.gems.delete(plot);
      state.gems.delete(String(plot));
    }
    for (const [plot, gem] of arena.gems) {
      if (gem.shown) continue;
      gem.shown = new Gem(gem);
      this.gems.set(plot, gem);
      state.gems.set(String(plot), gem.shown);
    }
  }

  updateViews() {
    const { sight } = this;
    const cellOf = ({ x, y }) => Math.floor(x / sight) * 1024 + Math.floor(y / sight);
    const cells = new Map();
    for (const thing of [...this.arena.squares, ...this.gems.values()]) {
      if (!cells.get(cellOf(thing))?.push(thing)) cells.set(cellOf(thing), [thing]);
    }
    for (const { view, userData } of this.clients) {
      const me = userData.square;
      const near = (thing) =>
        Math.abs(thing.x - me.x) <= sight && Math.abs(thing.y - me.y) <= sight;
      const seen = [];
      for (const thing of userData.seen) {
        if (thing.taken) continue;
        if (near(thing)) {
          seen.push(thing);
          thing.keptBy = seen;
        } else {
          view.remove(thing.shown);
        }
      }
      for (const offset of AROUND) {
        for (const thing of cells.get(cellOf(me) + offset) ?? []) {
          if (thing.keptBy === seen || !near(thing)) continue;
          seen.push(thing);
          view.add(thing.shown);
        }
      }
      userData.seen = seen;
    }
  }
}
