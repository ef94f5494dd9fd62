/** A room: getting in, and then whichever of its phases is on. */

/** @import { Refusal } from "playhall" */
/** @import { Room } from "../sdk/protocol.js" */
/** @import { App, Screen } from "./app.js" */

import { fill, h } from "playhall";
import { gathering } from "./gathering.js";
import { invitation } from "./invite.js";
import { results } from "./results.js";
import { seatStrip } from "./seats.js";
import { stage } from "./stage.js";
import { ask, button, inform, notice, tag, toast, waiting } from "./widgets.js";

/** @type {Screen} */
export async function room(app, element, signal, typed) {
  const { client } = app;
  const code = typed.normalize("NFKC").replace(/\s/g, "").toUpperCase();
  element.append(waiting("Entering the room…"));
  await app.online();
  if (signal.aborted) return;
  if (client.room?.code !== code) {
    if (app.committed) return element.replaceChildren(elsewhere(app));
    await app.vacate();
    await enter(app, code).catch(({ message }) => {
      element.replaceChildren(notice("You cannot join this room", message));
    });
  }
  if (signal.aborted || client.room?.code !== code) return;
  if (app.path !== `r/${code}`) return app.go(app.roomPath, { replace: true });

  const above = h("div", { class: "stack" });
  const game = stage(client, { signal });
  element.replaceChildren(above, game);
  app.watch(() => {
    const { room } = client;
    if (room?.code !== code) return;
    document.title = `${app.title(room.game)} · Playhall`;
    game.hidden = room.phase === "waiting";
    if (element.dataset.phase !== room.phase) element.scrollIntoView();
    element.dataset.phase = room.phase;
    fill(
      above,
      heading(app, room),
      room.phase === "waiting" && gathering(app, room),
      room.phase === "playing" && seatStrip(app, room),
      room.phase === "finished" && results(app, room),
    );
  }, signal);
}

/**
 * Takes a seat, or watches if there is none to take.
 * @param {App} app
 * @param {string} code
 */
async function enter({ client }, code) {
  const spectate = new URLSearchParams(location.search).has("watch");
  try {
    await client.request("join", { code, spectate });
  } catch (error) {
    const refusal = /** @type {Refusal} */ (error);
    if (spectate || !["room_full", "wrong_phase"].includes(refusal.code)) throw refusal;
    await client.request("join", { code, spectate: true }).catch(() => Promise.reject(refusal));
    toast(`${refusal.message} You are watching.`);
  }
}

/** @param {App} app */
function elsewhere(app) {
  const forfeit = () => app.attempt("leave").then(() => app.tell("navigate", undefined));
  return notice(
    "You are in another match",
    "Leaving it counts as a loss.",
    h("a", { class: "button primary", href: app.roomPath }, "Back to my match"),
    button("Leave it and join", forfeit, "danger"),
  );
}

/**
 * @param {App} app
 * @param {Room} room
 */
function heading(app, room) {
  const { code, game, phase, ranked, you, host, seats, capacity } = room;
  const info = app.game(game);
  const hosting = host === app.client.player?.id;
  const open = seats.length < capacity && (phase === "waiting" || info?.drop_in);

  function leave() {
    if (!app.committed) return app.attempt("leave");
    const warning = h("p", { class: "muted" }, "It counts as a loss.");
    ask("Leave this match?", "Leave", () => app.client.request("leave"), warning);
  }

  return h(
    "div",
    { class: "room-heading" },
    h("h1", { class: "clip" }, app.title(game)),
    h(
      "div",
      { class: "row grow" },
      ranked && tag("Ranked", "accent"),
      room.private && !ranked && tag("Private"),
      you === null && tag(hosting ? "Host screen" : "Watching", "good"),
    ),
    you === null &&
      !hosting &&
      open &&
      button("Sit", () => app.attempt("join", { code }), "small primary"),
    (open || (phase === "playing" && info?.spectators)) &&
      button("Invite", () => inform("Invite", invitation(`r/${code}`)), "small"),
    button("Leave", leave, "small"),
  );
}
