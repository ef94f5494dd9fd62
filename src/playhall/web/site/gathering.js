/** A room before its match: the invitation, the seats, the characters and Ready. */

/** @import { Character, Room } from "../sdk/protocol.js" */
/** @import { App } from "./app.js" */

import { h, seatColor } from "playhall";
import { askName } from "./account.js";
import { invitation } from "./invite.js";
import { seatList } from "./seats.js";
import { button, counted, waiting } from "./widgets.js";

/**
 * @param {App} app
 * @param {Room} room
 */
export function gathering(app, room) {
  const { seats, capacity, you } = room;
  const characters = app.game(room.game)?.characters ?? [];
  const guest = you !== null && !app.client.player?.registered;
  return [
    characters.length > 0 &&
      h(
        "div",
        { class: "characters", role: "group", "aria-label": "Characters", key: "characters" },
        characters.map((character, index) => characterCard(app, room, character, index)),
      ),
    h("div", { class: "card starter", key: "starter" }, starter(app, room, characters.length > 0)),
    h(
      "div",
      { class: "split even", key: "seats" },
      h(
        "section",
        { class: "card stack" },
        h(
          "div",
          { class: "row" },
          h(
            "h2",
            { class: "grow" },
            "Players ",
            h("span", { class: "muted" }, `${seats.length}/${capacity}`),
          ),
          guest && button("Change name", () => askName(app), "link"),
        ),
        seatList(app, room),
      ),
      !room.ranked &&
        h(
          "section",
          { class: "card stack" },
          h("h2", "Invite friends"),
          invitation(`r/${room.code}`),
        ),
    ),
  ];
}

/**
 * What the room waits for, and what this player can do about it.
 * @param {App} app
 * @param {Room} room
 * @param {boolean} picking
 */
function starter(app, { seats, needs, capacity, you, host, ranked }, picking) {
  const own = seats.find(({ seat }) => seat === you);
  const missing = needs - seats.length;
  const unready = seats.filter(({ ready }) => !ready).length;
  const startsWhenFull = needs === capacity && !picking;
  const unpicked = picking && own?.character === null;
  const hosting = host === app.client.player?.id && !ranked;

  function status() {
    if (unpicked) return h("p", { class: "waiting" }, "Pick a character.");
    if (missing > 0) return waiting(`Waiting for ${counted(missing, "more player")}…`);
    if (own && !own.ready) return h("p", { class: "waiting" }, "Ready when you are.");
    if (unready) return waiting(`Waiting for ${counted(unready, "player")} to be ready…`);
    return waiting("This game cannot start with these players and picks.");
  }

  const start = { disabled: missing > 0, key: "start", onclick: () => app.attempt("start") };
  const ready = {
    class: own?.ready ? "" : "primary",
    disabled: unpicked,
    key: "ready",
    onclick: () => app.attempt("ready", { ready: !own?.ready }),
  };
  return [
    status(),
    !startsWhenFull &&
      hosting &&
      h("button", { ...start, class: own ? "" : "primary" }, "Start now"),
    !startsWhenFull && own && h("button", ready, own.ready ? "Not ready" : "Ready"),
  ];
}

/**
 * @param {App} app
 * @param {Room} room
 * @param {Character} character
 * @param {number} index
 */
function characterCard(app, { seats, you }, character, index) {
  const { id, description, capacity, color, icon } = character;
  const name = character.name || id;
  const holders = seats.filter((seat) => seat.character === id);
  const own = holders.some(({ seat }) => seat === you);
  const names = holders.map((seat) => (seat.seat === you ? "You" : seat.name)).join(", ");
  return h(
    "button",
    {
      class: "character",
      style: { "--color": color ?? seatColor(index) },
      disabled: you === null || (!own && holders.length >= capacity),
      "aria-pressed": own,
      "data-character": id,
      onclick: () => app.attempt("pick", { character: id }),
    },
    h("span", { class: "avatar", "aria-hidden": true }, icon ?? [...name][0]),
    h("b", name, capacity > 1 && h("span", { class: "muted" }, ` ${holders.length}/${capacity}`)),
    h("small", description),
    names && h("bdi", { class: "holder clip" }, names),
  );
}
