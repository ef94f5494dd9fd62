// Tic-tac-toe on Node Socket.IO.

import { Series, TURN_MS } from "../rules/tictactoe.js";

const OK = { ok: true };
const REFUSED = { ok: false };

export function serve(io) {
  const rooms = new Map();

  function publish({ code, series, clock }) {
    const { board, turn, winners, tally } = series;
    clock.refresh();
    io.to(code).emit(
      "state",
      winners ? { board, turn, result: { winners, tally } } : { board, turn },
    );
  }

  function timeOut(room) {
    if (room.series.winners) return;
    room.series.finish([1 - room.series.turn]);
    publish(room);
  }

  io.on("connection", (socket) => {
    let room;
    let seat;
    socket.on("create", (_, ack) => {
      [room, seat] = [{ code: `r${rooms.size}`, series: new Series(), clock: null }, 0];
      rooms.set(room.code, room);
      socket.join(room.code);
      ack({ ok: true, code: room.code });
    });
    socket.on("join", ({ code }, ack) => {
      if (rooms.get(code)?.clock !== null) return ack(REFUSED);
      [room, seat] = [rooms.get(code), 1];
      room.clock = setTimeout(timeOut, TURN_MS, room);
      socket.join(code);
      publish(room);
      ack(OK);
    });
    socket.on("place", ({ cell }, ack) => {
      if (!room?.clock || !room.series.place(seat, cell)) return ack(REFUSED);
      publish(room);
      ack(OK);
    });
    socket.on("rematch", (_, ack) => {
      if (!room?.series.winners) return ack(REFUSED);
      if (room.series.vote(seat)) publish(room);
      else socket.to(room.code).emit("voted", seat);
      ack(OK);
    });
  });
}
