/** How a tab comes to be a player, and what it shows once it no longer is one. */

/** @import { Options } from "../sdk/client.js" */
/** @import { Screen } from "./app.js" */

import { connect } from "playhall";
import { button, notice } from "./widgets.js";

const MOODS = "Brave Brisk Calm Clever Daring Eager Jolly Keen Lucky Merry Nimble Sly Sunny Witty";
const BEASTS = "Badger Crane Falcon Fox Gecko Heron Koala Lynx Marten Otter Panda Raven Tiger Yak";
/** @type {Record<string, string>} */
const ENDINGS = {
  replaced: "You are playing elsewhere",
  logout: "You are logged out",
  deleted: "Your account is deleted",
  banned: "You are banned",
};

/** Connects at once, under a made-up name if need be, so that nothing stands before play. */
export function arrive() {
  const words = [MOODS, BEASTS].map((list) => list.split(" "));
  return connect({ name: words.map((w) => w[Math.floor(Math.random() * w.length)]).join(" ") });
}

/**
 * Makes this tab another player, from its next page on.
 * @param {Options} who
 */
export async function become(who) {
  const client = connect(who);
  await client.ping();
  client.close();
}

/**
 * What is left once the connection is closed for good.
 * @type {Screen}
 */
export function ended({ client }, element) {
  const { code = "", message = "" } = client.closed ?? {};
  const anew = () => location.assign(document.baseURI);
  const here = () => become({ token: client.token ?? "" }).then(() => location.reload(), anew);
  const ways =
    code === "replaced"
      ? [button("Play here", here, "primary"), button("Be another player", () => location.reload())]
      : code in ENDINGS
        ? button("Back to the hall", anew, "primary")
        : button("Try again", () => location.reload(), "primary");
  element.append(notice(ENDINGS[code] ?? "You are not connected", message, ways));
}
