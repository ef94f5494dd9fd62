// Players of realtime rooms, who each turn five times a second and count their updates.

import { dice, many, Timings } from "./tally.js";

const TURN_MS = 200;
const AUDIT_EVERY = 50;
const HEADINGS = [-1, 0, 1]
  .flatMap((dx) => [-1, 0, 1].map((dy) => ({ dx, dy })))
  .filter((h) => h.dx || h.dy);

const INPUTS = {
  arena: (roll) => ["steer", HEADINGS[roll(HEADINGS.length)]],
  skirmish: (roll) => ["fly", { turn: roll(3) - 1, thrust: roll(4) > 0, fire: roll(3) === 0 }],
};

const placeOf = ({ x, y }) => `${x},${y}`;

export class Load {
  #players = [];
  #gaps = new Timings();
  #roll = dice(0);

  constructor(Player, { port, game, options }) {
    Object.assign(this, { Player, port, game, options });
  }

  async seat(rooms, size) {
    const [code] = await many(rooms, async (room) => {
      const code = await this.#connect(room * size).create(this.game, this.options);
      await many(size - 1, (index) => this.#connect(room * size + 1 + index).join(code), 16);
      return code;
    });
    return { code };
  }

  /** Spreads the players' turns evenly over time. */
  play() {
    const players = this.#players;
    const began = performance.now();
    let turns = 0;
    setInterval(() => {
      const due = ((performance.now() - began) / TURN_MS) * players.length;
      for (; turns < due; turns++)
        players[turns % players.length].client.act(...INPUTS[this.game](this.#roll));
    }, 1);
  }

  count() {
    const audited = this.#players.filter((player) => player.audited);
    const mean = (figure) =>
      audited.reduce((sum, player) => sum + figure(player), 0) / audited.length;
    const counts = {
      updates: this.#players.reduce((sum, player) => sum + player.updates, 0),
      fewest: Math.min(...this.#players.map((player) => player.updates)),
      ticks: mean((player) => (player.client.tick ?? 0) - player.tick),
      unsent: mean((player) => (player.client.tick ?? 0) - player.tick - player.updates),
      seen: mean((player) => player.client.players().length),
      moving: mean((player) => {
        const before = player.places;
        player.places = new Map(
          player.client.players().map(([key, thing]) => [key, placeOf(thing.position ?? thing)]),
        );
        return (
          [...player.places].filter(([key, place]) => before.get(key) !== place).length /
          player.places.size
        );
      }),
      ...this.#gaps.take("gaps"),
    };
    for (const player of this.#players)
      Object.assign(player, { updates: 0, tick: player.client.tick ?? 0 });
    return counts;
  }

  #connect(index) {
    const audited = index % AUDIT_EVERY === 0;
    const client = new this.Player(this.port, { name: `p${index}`, reads: audited, sync: "delta" });
    const player = {
      client,
      audited,
      updates: 0,
      tick: 0,
      places: new Map(),
      last: performance.now(),
    };
    client.updated = () => {
      player.updates++;
      if (!audited) return;
      const now = performance.now();
      this.#gaps.add(now - player.last);
      player.last = now;
    };
    this.#players.push(player);
    return client;
  }
}
