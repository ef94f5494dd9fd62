// Tic-tac-toe on Colyseus, with a patch for each move.

import { Room } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { Series, TURN_MS } from "../rules/tictactoe.js";

// Each room holds two such buffers, and the default is 16 KiB.
Encoder.BUFFER_SIZE = 1024;
const EMPTY = -1;

const State = schema(
  {
    names: t.array("string"),
    board: t.array("int8"),
    turn: t.uint8(),
    over: t.boolean(),
    winners: t.array("uint8"),
    wins: t.array("uint16"),
    draws: t.uint16(),
  },
  "State",
);

export class GameRoom extends Room {
  maxClients = 2;
  // Moves are patched at once, so this only drives the turn clock. Null would tick it at 60 Hz.
  patchRate = 1000;
  series = new Series();

  onCreate() {
    this.state = new State({ turn: 0, over: false, draws: 0 });
    this.state.board.push(...Array(9).fill(EMPTY));
    this.state.wins.push(0, 0);
    this.onMessage("place", (client, { cell }, ctx) => this.place(client.userData, cell, ctx));
    this.onMessage("rematch", (client, _, ctx) => this.rematch(client, ctx));
  }

  onJoin(client, { name }) {
    client.userData = this.state.names.push(name) - 1;
    if (client.userData === 0) return;
    this.turnClock = this.clock.setInterval(() => this.timeOut(), TURN_MS);
    this.broadcastPatch();
  }

  place(seat, cell, ctx) {
    if (!this.series.place(seat, cell)) return ctx.reject("illegal");
    this.state.board[cell] = seat;
    this.publish();
  }

  rematch(client, ctx) {
    if (!this.series.winners) return ctx.reject("wrong_phase");
    if (!this.series.vote(client.userData))
      return void this.broadcast("voted", client.userData, { except: client });
    for (let cell = 0; cell < 9; cell++) this.state.board[cell] = EMPTY;
    this.state.winners.clear();
    this.state.over = false;
    this.publish();
  }

  timeOut() {
    if (this.series.winners) return;
    this.series.finish([1 - this.series.turn]);
    this.publish();
  }

  publish() {
    const { state, series } = this;
    state.turn = series.turn;
    if (series.winners) {
      state.over = true;
      state.draws = series.tally.draws;
      for (const seat of series.winners) {
        state.winners.push(seat);
        state.wins[seat] = series.tally.wins[seat];
      }
    }
    this.turnClock.reset();
    this.broadcastPatch();
  }
}
