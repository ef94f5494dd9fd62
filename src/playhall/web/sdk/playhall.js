/** Playhall's browser SDK. */

export { Client, Refusal, connect } from "./client.js";
export { shortcuts, steering } from "./controls.js";
export { fill, h } from "./dom.js";
export { Match, seatColor } from "./match.js";
export { interpolate, predict } from "./motion.js";
