// The arena on Node Socket.IO, which broadcasts the whole state each tick.

import { Arena } from "../rules/arena.js";
import { everyTick } from "./loop.js";

export function serve(io) {
  const arenas = new Map();

  everyTick(() => {
    for (const [code, arena] of arenas) {
      arena.tick();
      const players = arena.squares.map(({ x, y, color, name, score }) => ({
        x,
        y,
        color,
        name,
        score,
      }));
      io.to(code).emit("state", { players, gems: [...arena.gems.values()], top: arena.top });
    }
  });

  io.on("connection", (socket) => {
    function sit(code, ack) {
      const arena = arenas.get(code);
      const square = arena.join(socket.handshake.auth.name);
      socket.join(code);
      socket.on("steer", (heading) => arena.steer(square, heading));
      ack({ ok: true, code });
    }
    socket.on("create", ({ options }, ack) => {
      const code = `r${arenas.size}`;
      arenas.set(code, new Arena(options));
      sit(code, ack);
    });
    socket.on("join", ({ code }, ack) => sit(code, ack));
  });
}
