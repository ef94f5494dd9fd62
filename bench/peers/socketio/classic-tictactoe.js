// The protocol of the `tictactoe` dialect on Node Socket.IO.

import { Series } from "../rules/tictactoe.js";

export function serve(io) {
  const names = new Set();
  let waiting = null;

  const progress = ({ code, series }) =>
    io
      .to(code)
      .emit(
        "progress",
        series.board.map((seat) => `${seat === null ? "." : "XO"[seat]}|`).join(""),
      );

  function scoreboard({ code, series: { tally } }) {
    const [X, O] = tally.wins;
    io.to(code).emit(
      "scoreboard",
      JSON.stringify({ total: tally.matches, X, O, tie: tally.draws }),
    );
  }

  function pair(sockets) {
    const room = { code: `room ${sockets[0].id}`, sockets, series: new Series() };
    sockets.forEach((socket, seat) => {
      Object.assign(socket.data, { room, seat });
      socket.join(room.code);
      socket.emit("info", `Game started You are 'Player ${"XO"[seat]}.`);
    });
    progress(room);
    scoreboard(room);
  }

  io.on("connection", (socket) => {
    socket.on("enter", (name) => {
      if (names.has(name)) return socket.emit("uname-exists", "Username already exists!");
      names.add(name);
      if (waiting) pair([waiting, socket]);
      else socket.emit("info", "Waiting for another player");
      waiting = waiting ? null : socket;
    });
    socket.on("move", (text) => {
      const { room, seat } = socket.data;
      if (!room?.series.place(seat, Number(text) - 1)) return socket.emit("info", "Invalid move");
      progress(room);
      const { winners } = room.series;
      if (!winners) return;
      room.sockets.forEach((each, seat) => {
        each.emit(
          "over",
          winners.length === 0 ? "Tied!" : winners[0] === seat ? "U Won!" : "U Lost!",
        );
      });
      io.to(room.code).emit("replay", "Play one more?");
    });
    socket.on("replayConfirm", () => {
      const { room, seat } = socket.data;
      if (!room?.series.winners || !room.series.vote(seat)) return;
      room.series.turn = 0;
      scoreboard(room);
      io.to(room.code).emit("info", "Game started");
      progress(room);
    });
  });
}
