/** The lists of nodes, rooms and players, and what an operator can do to a player. */

/** @import { Person } from "../sdk/protocol.js" */

import { h } from "playhall";
import { ask, button, counted, field, messageOf, playerName, tag, toast } from "../site/widgets.js";
import { call } from "./api.js";

/**
 * @typedef {"flag" | "mute" | "ban"} Kind
 * @typedef {{kind: Kind, reason: string, until: number | null}} Sanction
 * @typedef {{player: Person, since: number, sanctions: Sanction[], online: boolean,
 *   room: string | null}} PlayerRow
 * @typedef {{code: string, game: string, phase: string, players: number, capacity: number,
 *   private: boolean, seats: (Person & {bot?: boolean, connected: boolean})[] | null}} RoomRow
 */

const STATES = { flag: "Flagged", mute: "Muted", ban: "Banned" };
const SPANS = { "An hour": 3600, "A day": 86400, "A week": 604800, "Until lifted": 0 };

/**
 * @param {{name: string, seats: number, rooms: number, ready: boolean}} node
 * @param {number} index
 */
export function nodeRow({ name, seats, rooms, ready }, index) {
  return h(
    "li",
    { class: "row" },
    h("code", name),
    index === 0 && tag("This node", "accent"),
    tag(ready ? "Ready" : "Not ready", ready ? "good" : "bad"),
    h("span", { class: "muted" }, `${counted(seats, "seat")} in ${counted(rooms, "room")}`),
  );
}

/**
 * @param {RoomRow} room
 * @param {(id: string) => void} find
 */
export function roomRow(room, find) {
  const seats = room.seats?.map(({ id, name, bot, connected }) =>
    bot ? h("span", name) : button(connected ? name : `${name} (away)`, () => find(id), "link"),
  );
  const more = room.players - (seats?.length ?? 0);
  return h(
    "li",
    { key: room.code },
    h(
      "div",
      { class: "row" },
      h("code", room.code),
      h("b", { class: "grow clip" }, room.game),
      room.private && tag("private"),
      tag(room.phase, room.phase === "playing" ? "good" : ""),
      h("span", { class: "muted" }, `${room.players}/${room.capacity}`),
    ),
    h("div", { class: "row detail" }, seats ? [seats, more > 0 && `+${more}`] : "On another node"),
  );
}

/**
 * @param {PlayerRow} row
 * @param {() => void} changed
 */
export function playerRow({ player, since, sanctions, online, room }, changed) {
  const has = (/** @type {Kind} */ kind) => sanctions.some((each) => each.kind === kind);
  const rule = (/** @type {object} */ ruling) =>
    call("sanctions", { player: player.id, ...ruling }).then(changed);

  /** @param {string} verb @param {Kind} kind */
  const lift = (verb, kind) =>
    button(verb, () => rule({ kind, lift: true }).catch((e) => toast(messageOf(e))), "small");

  /** @param {string} verb @param {Kind} kind */
  function impose(verb, kind) {
    const open = () =>
      ask(
        `${verb} ${player.name}?`,
        verb,
        ({ reason, seconds }) => rule({ kind, reason, seconds: Number(seconds) || null }),
        field("Reason", h("input", { name: "reason", maxLength: 500 }), "The player sees this."),
        field(
          "For",
          h(
            "select",
            { name: "seconds" },
            Object.entries(SPANS).map(([label, value]) => h("option", { value }, label)),
          ),
        ),
      );
    return button(verb, open, kind === "ban" ? "small danger" : "small");
  }

  return h(
    "li",
    { key: player.id },
    h(
      "div",
      { class: "row" },
      h("span", { class: "grow who" }, playerName(player), online && tag("online", "good")),
      has("flag") && lift("Clear", "flag"),
      has("mute") ? lift("Unmute", "mute") : impose("Mute", "mute"),
      has("ban") ? lift("Unban", "ban") : impose("Ban", "ban"),
    ),
    h("div", { class: "detail" }, `${player.id} · since ${when(since)}`, room && ` · in ${room}`),
    sanctions.map(({ kind, reason, until }) =>
      h(
        "p",
        { class: "detail" },
        tag(STATES[kind] + (until ? ` until ${when(until)}` : ""), "bad"),
        " ",
        h("bdi", reason),
      ),
    ),
  );
}

/** @param {number} time */
function when(time) {
  return new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
