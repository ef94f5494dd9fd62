// Node Socket.IO, serving one game: main.js PORT GAME.

import { createServer } from "node:http";
import { Server } from "socket.io";

const [port, game] = process.argv.slice(2);
const { serve } = await import(`./${game}.js`);
const http = createServer();
const io = new Server(http, {
  transports: ["websocket"],
  perMessageDeflate: false,
  serveClient: false,
});
// Socket.IO's guide to memory use: drop the first HTTP request of each connection.
io.engine.on("connection", (connection) => (connection.request = null));
serve(io);
http.listen(Number(port), "127.0.0.1");
