/** The players of a room, as a list before a match and as a strip during one. */

/** @import { Room, TakenSeat } from "../sdk/protocol.js" */
/** @import { App } from "./app.js" */

import { h, seatColor } from "playhall";
import { avatar, button, playerName, tag } from "./widgets.js";

const IN_A_STRIP = 8;

/**
 * @param {App} app
 * @param {Pick<Room, "game" | "you">} room
 * @param {TakenSeat} seat
 */
export function occupant(app, room, seat) {
  const character = app.game(room.game)?.characters.find(({ id }) => id === seat.character);
  return h(
    "span",
    { class: "occupant" },
    avatar(seat, character?.color ?? seatColor(seat.seat), character?.icon),
    playerName(seat),
    seat.seat === room.you && tag("You"),
    seat.team != null && tag(`Team ${seat.team + 1}`),
    seat.connected === false && tag("Away", "bad"),
  );
}

/**
 * @param {App} app
 * @param {Room} room
 */
export function seatList(app, room) {
  const { seats, host, capacity, needs, ranked } = room;
  const hosting = host === app.client.player?.id && !ranked;
  const addBot = hosting && app.game(room.game)?.bot;
  const free = Math.min(capacity - seats.length, Math.max(1, needs - seats.length));
  return h(
    "ul",
    { class: "seat-list", "aria-label": "Seats" },
    seats.map((seat) =>
      h(
        "li",
        { key: seat.id },
        occupant(app, room, seat),
        seat.id === host && tag("Host"),
        h("span", { class: "grow" }),
        seat.ready && tag("Ready", "good"),
        hosting &&
          seat.id !== host &&
          button("Kick", () => app.attempt("kick", { seat: seat.seat }), "small quiet"),
      ),
    ),
    Array.from({ length: free }, (_, index) =>
      h(
        "li",
        { class: "free", key: index },
        h("span", { class: "avatar" }),
        h("span", { class: "grow" }, "Free seat"),
        addBot && !index && button("Add a bot", () => app.attempt("add_bot"), "small"),
      ),
    ),
  );
}

/**
 * A drop-in game has none, since its crowd changes all the time.
 * @param {App} app
 * @param {Room} room
 */
export function seatStrip(app, room) {
  const { seats, series } = room;
  if (app.game(room.game)?.drop_in) return null;
  return h(
    "ul",
    { class: "seat-strip", "aria-label": "Seats" },
    seats
      .slice(0, IN_A_STRIP)
      .map((seat) =>
        h(
          "li",
          { key: seat.id },
          occupant(app, room, seat),
          series.matches > 0 && h("b", { title: "Matches won" }, series.wins[seat.seat] ?? 0),
        ),
      ),
    seats.length > IN_A_STRIP && h("li", `+${seats.length - IN_A_STRIP}`),
  );
}
