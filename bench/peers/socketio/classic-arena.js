// The protocol of the `arena` dialect on Node Socket.IO.

import { everyTick } from "./loop.js";

const [WIDTH, HEIGHT, SIZE, STEP] = [800, 600, 50, 20];
const HEADINGS = { 0: [1, 0], 90: [0, -1], 180: [-1, 0], 270: [0, 1] };
const below = (limit) => Math.floor(Math.random() * limit);
const clamp = (value, most) => Math.max(0, Math.min(value, most));

export function serve(io) {
  const squares = [];
  everyTick(() => io.emit("gamedata", squares));
  io.on("connection", (socket) => {
    const color = `rgba(${below(256)},${below(256)},${below(256)},1)`;
    const square = {
      id: squares.length,
      width: SIZE,
      height: SIZE,
      x: below(WIDTH - SIZE),
      y: below(HEIGHT - SIZE),
      color,
    };
    squares.push(square);
    socket.emit("create", { canvasWidth: WIDTH, canvasHeight: HEIGHT, id: square.id });
    socket.on("requestmove", (degrees) => {
      const [dx, dy] = HEADINGS[degrees] ?? [0, 0];
      square.x = clamp(square.x + STEP * dx, WIDTH - SIZE);
      square.y = clamp(square.y + STEP * dy, HEIGHT - SIZE);
    });
  });
}
