// The load: runs one work's module, and calls its methods as lines of JSON on stdin ask.

import { createInterface } from "node:readline";
import { traffic } from "./link.js";

const LIFETIME_MS = 20 * 60 * 1000;
setTimeout(() => process.exit(2), LIFETIME_MS);

const [work, client, settings] = process.argv.slice(2);
const { Player } = await import(`./clients/${client}.js`);
const { Load } = await import(`./${work}.js`);
const load = new Load(Player, JSON.parse(settings));

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...args] = JSON.parse(line);
  const answer = { bytes: traffic.bytes, ...(await load[method](...args)) };
  if (method === "count") traffic.bytes = 0;
  console.log(JSON.stringify(answer));
}
process.exit(0);
