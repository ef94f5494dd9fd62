/** The page of brawl: the arena's world, with health, shots, blasts and a round's clock. */

/** @import { Match } from "playhall" */
/** @import { Pen, Point, Square, World } from "./assets/world.js" */

import { fill, h, interpolate, shortcuts } from "playhall";
import { SIZE, plainSquare, world } from "./assets/world.js";

const BLAST_MS = 350;
const SHOT_RADIUS = { arrow: 5, spark: 8, mine: 11 };

/**
 * @typedef {Square & {
 *   character: string, health: number, max_health: number, facing: number[], ready_at: number,
 * }} Fighter
 * @typedef {Point & {kind: keyof typeof SHOT_RADIUS, owner: number}} Shot
 */

/**
 * @param {HTMLElement} element
 * @param {Match<World<Fighter> & {shots: Record<string, Shot>, ends_at: number}>} match
 */
export default function mount(element, match) {
  const shots = interpolate(match, { entities: (view) => view.shots });
  /** @type {(Point & {radius: number, character: string, at: number})[]} */
  let blasts = [];
  let recharge = { until: 0, seconds: 1 };

  /** @param {string} id */
  const character = (id) => match.characters.find((each) => each.id === id);
  const attack = () => match.active && match.act("attack");

  /**
   * @param {Pen} pen
   * @param {Fighter} fighter
   */
  function square(pen, fighter) {
    const { health, max_health, speed, facing } = fighter;
    pen.globalAlpha = health ? 1 : 0.25;
    plainSquare(pen, health && !speed ? { ...fighter, color: "#cfeeff" } : fighter);
    pen.font = "26px sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = "#13111f";
    pen.fillText(character(fighter.character)?.icon ?? "", SIZE / 2, 30);
    pen.fillRect(6, 40, SIZE - 12, 6);
    pen.fillStyle = health > max_health / 3 ? "#6ee7a0" : "#ff5d4d";
    pen.fillRect(7, 41, ((SIZE - 14) * health) / max_health, 4);
    disc(pen, { x: SIZE / 2 + facing[0] * 32, y: SIZE / 2 + facing[1] * 32 }, 3.5, fighter.color);
  }

  /**
   * @param {Pen} pen
   * @param {number} now
   */
  function overlay(pen, now) {
    for (const shot of Object.values(shots.sample(now))) {
      const radius = SHOT_RADIUS[shot.kind];
      disc(pen, shot, radius, match.view.players[shot.owner]?.color ?? "#fff");
      disc(pen, shot, radius / 2, shot.kind === "mine" ? "#13111f" : "#fff");
    }
    blasts = blasts.filter(({ at }) => now - at < BLAST_MS);
    for (const blast of blasts) {
      const age = (now - blast.at) / BLAST_MS;
      pen.globalAlpha = 0.55 * (1 - age);
      disc(
        pen,
        blast,
        blast.radius * (0.7 + 0.3 * age),
        character(blast.character)?.color ?? "#fff",
      );
    }
    pen.globalAlpha = 1;
  }

  const hint = "Move with WASD or the arrows, or drag. Space attacks.";
  const timer = h("p", { class: "timer", role: "timer" });
  // On pointerdown, since a second finger makes no click while the first one steers.
  const trigger = h("button", { class: "attack", tabIndex: -1, onpointerdown: attack }, "Attack");
  const { bar, field } = world(element, match, { hint, square, overlay });
  bar.prepend(timer);
  field.append(trigger);
  shortcuts(match.signal, { " ": attack });
  match.on("event", ({ name, data }) => {
    if (name === "blast") blasts = [...blasts.slice(-30), { ...data, at: performance.now() }];
  });
  match.frames(() => {
    const left = Math.max(0, Math.ceil(match.view.ends_at - match.time));
    const until = match.view.players[match.seat ?? -1]?.ready_at ?? 0;
    if (until !== recharge.until) recharge = { until, seconds: Math.max(0.1, until - match.time) };
    const charge = 1 - Math.max(0, until - match.time) / recharge.seconds;
    fill(timer, `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`);
    trigger.style.setProperty("--charge", charge.toFixed(2));
    trigger.hidden = !match.active;
  });
}

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 * @param {string} color
 */
function disc(pen, { x, y }, radius, color) {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}
