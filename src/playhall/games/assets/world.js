/** A world of squares on a canvas: the movement, camera and displays that arena and brawl share. */

/** @import { Match } from "playhall" */

import { fill, h, interpolate, predict, steering } from "playhall";

export const SIZE = 50;
const SPEED = 180;
const GRID = 50;
const GEM = 10;
/** The camera follows rather than show a square smaller than this many pixels. */
const SMALLEST_SQUARE = 30;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {color: string, name: string, score: number, speed?: number}} Square
 * @typedef {CanvasRenderingContext2D} Pen
 */

/**
 * @template {Square} [Player=Square]
 * @typedef {{
 *   players: Record<string, Player>, gems: Record<string, Point>,
 *   top: {seat: number, name: string, score: number}[],
 * }} World
 */

/**
 * Mounts the world, and returns the two elements to which a game may add.
 * @template {Square} Player
 * @template {World<Player>} View
 * @param {HTMLElement} element
 * @param {Match<View & World<Player>>} match
 * @param {{
 *   hint: string,
 *   square?: (pen: Pen, player: Player) => void,
 *   overlay?: (pen: Pen, now: number) => void,
 * }} extras `square` draws a player, with the origin at their corner
 */
export function world(element, match, { hint, square = plainSquare, overlay }) {
  const { width, height, sight } = match.room.options;
  const canvas = h("canvas", { role: "img", "aria-label": `The world. ${hint}` });
  const hud = h("div", { class: "hud" });
  const help = h("p", { class: "hint" }, hint);
  const field = h("div", { class: "field-of-play" }, canvas, help);
  const bar = h("div", { class: "bar" }, hud);
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  const others = interpolate(match, { entities: (view) => view.players });
  const own = predict(match, {
    action: "steer",
    input: { dx: 0, dy: 0 },
    entity: (view) => view.players[match.seat ?? -1],
    step: (me, { dx, dy }, dt, view) => {
      const reach = (me.speed ?? SPEED) * dt;
      if (dx) move(me, "x", dx * reach, width, obstacles(view));
      if (dy) move(me, "y", dy * reach, height, obstacles(view));
    },
  });
  let shownHud = "";

  /** @param {World} view */
  function obstacles({ players }) {
    const mine = players[match.seat ?? -1];
    return match.room.options.solid ? Object.values(players).filter((p) => p !== mine) : [];
  }

  /**
   * Sizes the canvas, and aims the pen at the whole world if it fits, or else at `focus`.
   * @param {Point | undefined} focus
   */
  function aim(focus) {
    const [w, tall] = [canvas.clientWidth, canvas.clientHeight];
    const whole = Math.min(w / width, tall / height);
    const least = Math.max(SMALLEST_SQUARE / SIZE, sight ? Math.max(w, tall) / (2 * sight) : 0);
    const filling = Math.max(least, w / width, tall / height);
    const scale = (focus && whole < least && match.active ? filling : whole) * devicePixelRatio;
    const pixels = [w, tall].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
      [canvas.width, canvas.height] = pixels;
    }
    const [left, top] = [width, height].map((length, axis) => {
      const seen = pixels[axis] / scale;
      const centre = (focus?.[axis ? "y" : "x"] ?? 0) + SIZE / 2;
      const spare = length - seen;
      if (spare < 0) return spare / 2;
      // A camera that stopped at a wall would look further the other way than the player can see.
      return sight && match.active
        ? centre - seen / 2
        : Math.max(0, Math.min(spare, centre - seen / 2));
    });
    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    return { left, top, right: left + pixels[0] / scale, bottom: top + pixels[1] / scale, scale };
  }

  /** @param {Square | undefined} me */
  function drawHud(me) {
    const { top } = match.view;
    const ping = match.room.phase === "playing" ? match.ping : null;
    const shown = JSON.stringify([top, me?.score, ping]);
    if (shown === shownHud) return;
    shownHud = shown;
    const leaders = top.map(({ seat, name, score }) =>
      h(
        "li",
        { class: seat === match.seat ? "own" : "" },
        h("bdi", { class: "clip" }, name),
        h("b", score),
      ),
    );
    fill(
      hud,
      me && h("p", { class: "score" }, h("small", "Score "), me.score),
      h("ol", { "aria-label": "Top players" }, leaders),
      ping !== null && h("small", { class: "ping" }, `Ping ${ping} ms`),
    );
  }

  element.append(h("div", { class: "world" }, bar, field));
  steering(canvas, match.signal, (dx, dy) => {
    help.classList.add("read");
    own.send({ dx, dy });
  });
  match.on("view", () => (help.hidden = !match.active));
  match.frames((now) => {
    const me = own.sample(now);
    const { [match.seat ?? -1]: _, ...rest } = others.sample(now);
    const seen = aim(me);
    /** @param {Point} point */
    const visible = ({ x, y }) =>
      x > seen.left - 2 * SIZE &&
      x < seen.right + SIZE &&
      y > seen.top - 2 * SIZE &&
      y < seen.bottom + SIZE;
    const squares = [...Object.values(rest).filter(visible), ...(me ? [me] : [])];
    drawFloor(pen, width, height);
    for (const gem of Object.values(match.view.gems).filter(visible)) drawGem(pen, gem, now);
    for (const player of squares) {
      pen.save();
      pen.translate(player.x, player.y);
      square(pen, player);
      if (player === me) outline(pen);
      pen.restore();
    }
    overlay?.(pen, now);
    if (seen.scale * SIZE >= SMALLEST_SQUARE / 2)
      for (const player of squares) drawName(pen, player);
    drawHud(me);
  });
  return { bar, field };
}

/**
 * The server's rule of movement along one axis: up to a wall, or to a square in the way.
 * @param {Point} me
 * @param {"x" | "y"} axis
 * @param {number} by
 * @param {number} length
 * @param {Point[]} obstacles
 */
function move(me, axis, by, length, obstacles) {
  const across = axis === "x" ? "y" : "x";
  let room = by > 0 ? length - SIZE - me[axis] : me[axis];
  for (const other of obstacles) {
    const ahead = (other[axis] - me[axis]) * Math.sign(by);
    // Squares that overlap already do not block each other.
    if (ahead > SIZE - 0.01 && Math.abs(other[across] - me[across]) < SIZE)
      room = Math.min(room, ahead - SIZE);
  }
  me[axis] += Math.sign(by) * Math.max(0, Math.min(Math.abs(by), room));
}

/**
 * @param {Pen} pen
 * @param {Square} player
 */
export function plainSquare(pen, { color }) {
  pen.fillStyle = color;
  pen.beginPath();
  pen.roundRect(0, 0, SIZE, SIZE, 10);
  pen.fill();
  pen.fillStyle = "#0002";
  pen.beginPath();
  pen.roundRect(0, SIZE - 10, SIZE, 10, [0, 0, 10, 10]);
  pen.fill();
}

/** @param {Pen} pen */
function outline(pen) {
  pen.strokeStyle = "#fff";
  pen.lineWidth = 3;
  pen.beginPath();
  pen.roundRect(0, 0, SIZE, SIZE, 10);
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {number} width
 * @param {number} height
 */
function drawFloor(pen, width, height) {
  pen.fillStyle = "#1d1a2e";
  pen.beginPath();
  pen.roundRect(0, 0, width, height, 10);
  pen.fill();
  pen.fillStyle = "#282440";
  for (let x = GRID; x < width; x += GRID) pen.fillRect(x, 0, 1, height);
  for (let y = GRID; y < height; y += GRID) pen.fillRect(0, y, width, 1);
  pen.strokeStyle = "#4a4372";
  pen.lineWidth = 2;
  pen.beginPath();
  pen.roundRect(1, 1, width - 2, height - 2, 10);
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {Point} gem
 * @param {number} now
 */
function drawGem(pen, { x, y }, now) {
  const half = GEM * (0.75 + 0.2 * Math.sin(now / 250 + x));
  for (const side of [-1, 1]) {
    pen.fillStyle = side < 0 ? "#ffe29a" : "#ffb627";
    pen.beginPath();
    pen.moveTo(x, y - GEM * 1.2);
    pen.lineTo(x + side * half, y);
    pen.lineTo(x, y + GEM * 1.2);
    pen.fill();
  }
}

/**
 * @param {Pen} pen
 * @param {Square} player
 */
function drawName(pen, { x, y, name }) {
  pen.font = "600 14px ui-rounded, Arial, sans-serif";
  pen.textAlign = "center";
  pen.fillStyle = "#f3f0ff";
  pen.fillText(name, x + SIZE / 2, y < 24 ? y + SIZE + 18 : y - 8, SIZE * 3);
}
