/** One seat's game page. In a frame of its own, it has its own keyboard focus and styles. */

import { stage } from "../site/stage.js";

// The connection is the playground's, so that loading a saved page drops nobody.
const { client, signal } = /** @type {any} */ (frameElement);
const element = stage(client, { signal });
const frame = /** @type {HTMLElement} */ (frameElement);

document.body.className = "framed";
document.body.append(element);
new ResizeObserver(() => {
  // A page whose height follows its frame's would otherwise grow without end.
  frame.style.height = `${Math.min(element.offsetHeight + 2, 640)}px`;
}).observe(element);
