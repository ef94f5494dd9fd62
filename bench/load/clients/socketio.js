// A player of the Node and the Python Socket.IO peers.

import { Player as PlayhallPlayer } from "./playhall.js";

export class Player extends PlayhallPlayer {
  constructor(port, { name, reads }) {
    super(port, { name, reads });
  }

  receive(state) {
    this.view = state;
    this.winners = state?.result?.winners;
    this.updated();
  }

  act(action, args, answered) {
    this.socket.emit(action, JSON.stringify(args), answered);
  }
}
