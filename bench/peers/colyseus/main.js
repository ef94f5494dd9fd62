// Colyseus, serving one game: main.js PORT GAME.

import { Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [port, game] = process.argv.slice(2);
const { GameRoom } = await import(`./${game}.js`);
// Heartbeats as far apart as those of the Socket.IO servers; the default is 3 s.
const server = new Server({
  transport: new WebSocketTransport({ pingInterval: 25_000 }),
  greet: false,
});
server.define(game, GameRoom);
await server.listen(Number(port), "127.0.0.1");
