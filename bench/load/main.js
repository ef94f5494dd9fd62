// The load: runs one work's module, and calls its methods as lines of JSON on stdin ask.

import { createInterface } from "node:readline";
import { traffic } from "./link.js";

const LIFETIME_MS = 20 * 60 * 1000;
setTimeout(() => process.exit(2), LIFETIME_MS);

const [work, client, settings] = process.argv.slice(2);
const { Player } = await import(`./clients/${client}.js`);
const { Load } = await import(`./${work}.js`);
const load = new Load(Player, JSON.parse(settings));

let polling = false;
let idleMs = 0;

// A write that has to wake the load's core costs the server a quarter more CPU on some virtual
// machines, and only slower servers would let it sleep. So once measuring starts, it never does.
function poll(then, calls) {
  const now = performance.now();
  if (calls === traffic.calls) idleMs += now - then;
  setImmediate(poll, now, traffic.calls);
}

function count() {
  if (!polling) poll();
  polling = true;
  const counts = { bytes: traffic.bytes, idle: idleMs / 1000, ...load.count() };
  traffic.bytes = idleMs = 0;
  return counts;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...args] = JSON.parse(line);
  const answer = method === "count" ? count() : await load[method](...args);
  console.log(JSON.stringify(answer ?? {}));
}
process.exit(0);
