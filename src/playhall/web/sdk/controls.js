/** A player's controls: keys, and a finger or mouse dragged over an element. */

/** @type {Record<string, [number, number]>} */
const KEYS = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};
const DEAD_ZONE_PX = 12;
const REACH_PX = 40;

/**
 * Calls `steer` whenever the direction from WASD, the arrows or a drag changes.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 * @param {(dx: number, dy: number) => void} steer each is -1, 0 or 1, and 1 is right or down
 */
export function steering(element, signal, steer) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {{id: number, x: number, y: number, direction: [number, number]} | null} */
  let stick = null;
  let last = [0, 0];

  function update() {
    const pushes = [...held].map((key) => KEYS[key]).concat(stick ? [stick.direction] : []);
    const [dx, dy] = [0, 1].map((axis) => Math.sign(pushes.reduce((sum, p) => sum + p[axis], 0)));
    if (dx !== last[0] || dy !== last[1]) steer(dx, dy);
    last = [dx, dy];
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (!(event.code in KEYS) || !forTheGame(event)) return;
    event.preventDefault();
    held.add(event.code);
    update();
  }

  /** @param {PointerEvent} event */
  function grab(event) {
    // A touch alone would leave the keys with the chat, or with the last button pressed.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    element.setPointerCapture(event.pointerId);
    stick = { id: event.pointerId, x: event.clientX, y: event.clientY, direction: [0, 0] };
  }

  /** @param {PointerEvent} event */
  function drag(event) {
    if (stick?.id !== event.pointerId) return;
    const [x, y] = [event.clientX - stick.x, event.clientY - stick.y];
    const length = Math.hypot(x, y);
    // The stick's centre trails the finger, so that turning round takes only a short drag.
    const slack = Math.max(0, 1 - REACH_PX / length);
    stick.x += x * slack;
    stick.y += y * slack;
    /** @param {number} part counts from 22.5 degrees, which makes eight equal sectors */
    const sign = (part) => (Math.abs(part) > length * 0.383 ? Math.sign(part) : 0);
    stick.direction = length < DEAD_ZONE_PX ? [0, 0] : [sign(x), sign(y)];
    update();
  }

  /** @param {PointerEvent} event */
  function drop(event) {
    if (stick?.id === event.pointerId) stick = null;
    update();
  }

  element.style.touchAction = "none";
  element.addEventListener("pointerdown", grab, { signal });
  element.addEventListener("pointermove", drag, { signal });
  element.addEventListener("lostpointercapture", drop, { signal });
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", (event) => held.delete(event.code) && update(), { signal });
  // A key that is released in another window sends this one no keyup.
  addEventListener("blur", () => (held.clear(), update()), { signal });
}

/**
 * Calls a function for each press of its key, such as `"r"`, `"1"` or `" "`.
 * @param {AbortSignal} signal
 * @param {Record<string, () => unknown>} keys
 */
export function shortcuts(signal, keys) {
  /** @param {KeyboardEvent} event */
  function press(event) {
    const handle = keys[event.key] ?? keys[event.key?.toLowerCase()];
    const pressesButton =
      [" ", "Enter"].includes(event.key) && within(event, "button:focus-visible");
    if (!handle || pressesButton || !forTheGame(event)) return;
    event.preventDefault();
    if (!event.repeat) handle();
  }

  addEventListener("keydown", press, { signal });
}

/**
 * Keys that are typed into a field or a dialog, or meant for the browser, are left alone.
 * @param {KeyboardEvent} event
 */
function forTheGame(event) {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  return !modified && !within(event, "input, textarea, select, [contenteditable], dialog");
}

/**
 * @param {Event} event
 * @param {string} selector
 */
function within({ target }, selector) {
  return target instanceof Element && target.closest(selector) !== null;
}
