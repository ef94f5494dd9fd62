// Tic-tac-toe on boardgame.io, in memory: main.js PORT.

import { createRequire } from "node:module";
import { winsAt } from "../rules/tictactoe.js";

const require = createRequire(import.meta.url);
const { ActivePlayers, INVALID_MOVE } = require("boardgame.io/core");
const { Server } = require("boardgame.io/server");

// A whole series is one match, which is far cheaper than the lobby's `playAgain`.
const tictactoe = {
  name: "tictactoe",
  disableUndo: true,
  setup: () => ({
    board: Array(9).fill(null),
    turn: 0,
    winners: null,
    votes: 0,
    matches: 0,
    wins: [0, 0],
  }),
  turn: { activePlayers: ActivePlayers.ALL },
  moves: {
    place({ G, playerID }, { cell }) {
      const seat = Number(playerID);
      if (G.winners || seat !== G.turn || G.board[cell] !== null) return INVALID_MOVE;
      G.board[cell] = seat;
      G.turn = 1 - seat;
      if (winsAt(G.board, cell)) {
        G.winners = [seat];
        G.wins[seat]++;
      } else if (!G.board.includes(null)) {
        G.winners = [];
      }
    },
    rematch({ G, playerID }) {
      if (!G.winners) return INVALID_MOVE;
      G.votes |= 1 << Number(playerID);
      if (G.votes !== 3) return;
      G.matches++;
      Object.assign(G, {
        board: Array(9).fill(null),
        turn: G.matches % 2,
        winners: null,
        votes: 0,
      });
    },
  },
};

const server = Server({ games: [tictactoe], origins: false });
// `run` hands its port to `listen`, which also takes an address in this form.
await server.run({ port: { port: Number(process.argv[2]), host: "127.0.0.1" } });
