/** The two bars above every screen. */

/** @import { App } from "./app.js" */

import { fill, h } from "playhall";
import { playBot } from "./home.js";
import { avatar, button, clock, waiting } from "./widgets.js";

/** @param {App} app */
export function header(app) {
  const element = h("header", { class: "top" });

  function draw() {
    const { player } = app.client;
    const here = app.path.split("/")[0];
    /** @param {string} path */
    const to = (path) => ({ href: path || ".", "aria-current": here === path ? "page" : null });
    const logo = h("img", { src: "static/site/icon.svg", alt: "", width: 28, height: 28 });
    fill(
      element,
      h("a", { class: "brand", href: ".", "aria-label": "Playhall" }, logo, h("span", "Playhall")),
      h("nav", h("a", to(""), "Games"), h("a", to("leaderboard"), "Leaderboard")),
      player &&
        h(
          "a",
          { ...to("account"), class: "me", title: "Your account" },
          avatar(player),
          h("bdi", { class: "clip" }, player.name),
        ),
    );
  }

  app.watch(draw);
  app.on("navigate", draw);
  return element;
}

/**
 * Says what goes on out of sight: the connection, the search for a match, a room elsewhere.
 * @param {App} app
 */
export function statusBar(app) {
  const element = h("div", { class: "status-bar" });

  function content() {
    const { status, room } = app.client;
    if (status === "connecting") return waiting("Connecting…");
    if (status === "reconnecting") {
      return waiting(room ? "Reconnecting… Your seat is kept for a while." : "Reconnecting…");
    }
    if (status === "closed") return null;
    if (app.ticket) {
      const { game, ranked, since } = app.ticket;
      const info = app.game(game);
      return [
        waiting(`Finding a ${ranked ? "ranked " : ""}match of ${app.title(game)}`),
        h("span", { class: "elapsed" }, clock((Date.now() - since) / 1000)),
        info?.bot && !app.party && button("Play a bot instead", () => playBot(app, info), "small"),
        button("Cancel", () => app.attempt("unqueue"), "small"),
      ];
    }
    if (!room || app.path === `r/${room.code}`) return null;
    return [
      h("p", room.phase === "playing" ? "Your match is on." : "You are in a room."),
      h("a", { class: "button small primary", href: app.roomPath }, "Return"),
      !app.committed && button("Leave", () => app.attempt("leave"), "small"),
    ];
  }

  function draw() {
    element.dataset.status = app.client.status;
    fill(element, content());
  }

  app.watch(draw);
  app.on("navigate", draw);
  setInterval(() => app.ticket && draw(), 500);
  return element;
}
