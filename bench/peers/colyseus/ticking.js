// A room that steps at 60 Hz, and sends a patch straight after a step.

import { Room } from "@colyseus/core";

export class TickingRoom extends Room {
  startTicking(sendRate) {
    const every = Math.round(60 / sendRate);
    this.setFixedTimestep(({ dt, tick }) => {
      this.tick(dt);
      if (tick % every === 0) this.broadcastPatch();
    }, 60);
    this.patchRate = null;
  }
}
