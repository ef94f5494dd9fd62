/** The site's frame: it connects, and shows the screen that the address names. */

/** @import { Screen } from "./app.js" */

import { h } from "playhall";
import { account } from "./account.js";
import { loadGames } from "./api.js";
import { App } from "./app.js";
import { header, statusBar } from "./bars.js";
import { chat } from "./chat.js";
import { home } from "./home.js";
import { leaderboard } from "./leaderboard.js";
import { joinParty } from "./party.js";
import { profile } from "./profile.js";
import { replay } from "./replay.js";
import { room } from "./room.js";
import { arrive, ended } from "./visit.js";
import { button, messageOf, notice, toast } from "./widgets.js";

/** @type {Record<string, Screen>} */
const SCREENS = {
  "": home,
  r: room,
  p: joinParty,
  account,
  players: profile,
  leaderboard,
  replays: replay,
};

try {
  start(await loadGames().then((games) => new App(arrive(), games)));
} catch (error) {
  const again = button("Try again", () => location.reload(), "primary");
  document.body.append(notice("The hall is not answering", messageOf(error), again));
}

/** @param {App} app */
function start(app) {
  const main = h("main", { tabIndex: -1 });
  const aside = chat(app);
  let leave = new AbortController();

  async function show() {
    leave.abort();
    leave = new AbortController();
    const { signal } = leave;
    const [name, id = ""] = app.path.split("/");
    const element = h("div", { class: `screen ${name}-screen` });
    main.replaceChildren(element);
    main.scrollTop = 0;
    document.title = "Playhall";
    try {
      const screen = app.client.closed ? ended : (SCREENS[name] ?? home);
      await screen(app, element, signal, decodeURIComponent(id));
    } catch (error) {
      element.replaceChildren(notice("That did not work", messageOf(error)));
    }
  }

  document.body.append(h("div", { class: "frame" }, header(app), statusBar(app), main, aside));
  app.on("navigate", () => (show(), main.focus()));
  addEventListener("popstate", () => app.tell("navigate", undefined));
  addEventListener("click", (event) => followLink(app, event));
  app.client.on("expired", () => toast("Your last visit has expired, so you are a new guest."));
  app.client.on("status", (status) => {
    aside.inert = status === "closed";
    if (status === "closed") show();
  });
  followRoom(app);
  show();
}

/**
 * Goes to a room as the player enters it or its match starts, and home as they leave.
 * @param {App} app
 */
function followRoom(app) {
  let known = "";
  app.client.on("room", ({ match, phase }) => {
    const news = known !== `${app.roomPath} ${match}`;
    known = `${app.roomPath} ${match}`;
    // A page that was opened for something else stays, unless it is home and a room is under way.
    const resumed = app.client.status === "connecting";
    if (resumed ? app.path === "" && phase !== "finished" : news) {
      app.go(app.roomPath, { replace: app.path.startsWith("r/") });
    }
  });
  app.client.on("left", ({ code, message, reason }) => {
    known = "";
    if (reason !== "left") toast(message || "You are no longer in that room.");
    if (app.path === `r/${code}`) app.go("", { replace: true });
  });
}

/**
 * @param {App} app
 * @param {MouseEvent} event
 */
function followLink(app, event) {
  const link = event.target instanceof Element && event.target.closest("a");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented || link.target || link.download) return;
  const path = link.href.slice(document.baseURI.length);
  if (!link.href.startsWith(document.baseURI) || !(path.split("/")[0] in SCREENS)) return;
  event.preventDefault();
  app.go(path);
}
