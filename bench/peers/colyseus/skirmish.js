// The rules of games/skirmish.py on Colyseus, with 32-bit floats on the wire.

import { schema, t } from "@colyseus/schema";
import { TickingRoom } from "./ticking.js";

const SIDE = 2000;
const [TURN, THRUST, DRAG] = [3, 260, 0.99];
const [SHOT_SPEED, SHOT_SECONDS, HIT_RADIUS] = [520, 1, 24];
const [SHIELD, RECHARGE, DAMAGE, ARMOUR] = [100, 8, 40, 3];

const Vector = schema({ x: t.float32(), y: t.float32() }, "Vector");
const Hull = schema({ shield: t.float32(), armour: t.uint8() }, "Hull");
const Ship = schema(
  {
    name: t.string(),
    position: Vector,
    velocity: Vector,
    hull: Hull,
    heading: t.float32(),
    kills: t.uint16(),
  },
  "Ship",
);
const Shot = schema(
  { owner: t.uint8(), position: Vector, velocity: Vector, expires: t.float32() },
  "Shot",
);
const Space = schema({ players: t.map(Ship), shots: t.map(Shot) }, "Space");

const vector = (x, y) => new Vector({ x, y });
const wrap = (value, limit) => (value + limit) % limit;

function advance(position, velocity, dt) {
  position.x = wrap(position.x + velocity.x * dt, SIDE);
  position.y = wrap(position.y + velocity.y * dt, SIDE);
}

export class GameRoom extends TickingRoom {
  maxClients = 20;
  pilots = [];
  fired = 0;
  now = 0;

  onCreate() {
    this.state = new Space();
    this.onMessage("fly", (client, helm) => this.fly(client.userData, helm));
    this.startTicking(60);
  }

  onJoin(client, { name }) {
    const position = vector(Math.random() * SIDE, Math.random() * SIDE);
    const hull = new Hull({ shield: SHIELD, armour: ARMOUR });
    const ship = new Ship({ name, position, velocity: vector(0, 0), hull, heading: 0, kills: 0 });
    client.userData = { seat: this.pilots.length, ship, position, turn: 0, thrust: false };
    this.state.players.set(String(this.pilots.push(client.userData) - 1), ship);
  }

  fly(pilot, { turn, thrust, fire }) {
    pilot.turn = Math.sign(turn) || 0;
    pilot.thrust = thrust === true;
    if (!fire) return;
    const { heading, position } = pilot.ship;
    const shot = new Shot({
      owner: pilot.seat,
      position: vector(position.x, position.y),
      velocity: vector(Math.cos(heading) * SHOT_SPEED, Math.sin(heading) * SHOT_SPEED),
      expires: this.now + SHOT_SECONDS,
    });
    this.state.shots.set(String(++this.fired), shot);
  }

  tick(dt) {
    this.now += dt;
    for (const { ship, turn, thrust } of this.pilots) {
      const { velocity, hull } = ship;
      const heading = (ship.heading = wrap(ship.heading + turn * TURN * dt, 2 * Math.PI));
      const push = thrust ? THRUST * dt : 0;
      velocity.x = (velocity.x + Math.cos(heading) * push) * DRAG;
      velocity.y = (velocity.y + Math.sin(heading) * push) * DRAG;
      advance(ship.position, velocity, dt);
      hull.shield = Math.min(SHIELD, hull.shield + RECHARGE * dt);
    }
    this.state.shots.forEach((shot, number) => {
      advance(shot.position, shot.velocity, dt);
      if (this.now >= shot.expires || this.strikes(shot)) this.state.shots.delete(number);
    });
  }

  strikes({ position: { x, y }, owner }) {
    for (const { seat, ship, position: at } of this.pilots) {
      if (Math.abs(at.x - x) < HIT_RADIUS && Math.abs(at.y - y) < HIT_RADIUS && seat !== owner) {
        this.damage(ship.hull, this.pilots[owner].ship);
        return true;
      }
    }
    return false;
  }

  damage(hull, attacker) {
    if (hull.shield >= DAMAGE) hull.shield -= DAMAGE;
    else if (hull.armour > 1) hull.armour--;
    else {
      hull.assign({ shield: SHIELD, armour: ARMOUR });
      attacker.kills++;
    }
  }
}
