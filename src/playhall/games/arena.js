/** The arena's page. */

/** @import { Match } from "playhall" */
/** @import { World } from "./assets/world.js" */

import { world } from "./assets/world.js";

/**
 * @param {HTMLElement} element
 * @param {Match<World>} match
 */
export default function mount(element, match) {
  world(element, match, { hint: "Collect gems. Move with WASD or the arrows, or drag." });
}
