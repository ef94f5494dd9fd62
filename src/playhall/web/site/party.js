/** Parties: friends who queue together. */

/** @import { App, Screen } from "./app.js" */

import { h } from "playhall";
import { linkRow } from "./invite.js";
import { ask, avatar, button, field, playerName, tag, toast, waiting } from "./widgets.js";

/** @type {Screen} */
export async function joinParty(app, element, signal, code) {
  element.append(waiting("Joining the party…"));
  await app.client.request("join_party", { code });
  toast("You are in the party. Its leader picks the game.");
  if (!signal.aborted) app.go("", { replace: true });
}

/** @param {App} app */
export function party(app) {
  if (!app.party) {
    const code = h("input", {
      name: "code",
      class: "code-input",
      autocomplete: "off",
      required: true,
    });
    const join = () =>
      ask(
        "Join a party",
        "Join",
        (body) => app.client.request("join_party", body),
        field("Code", code),
      );
    return [
      h("h2", "Party"),
      h("p", { class: "muted" }, "Queue with friends, and land in the same match."),
      h(
        "div",
        { class: "row" },
        button("Start a party", () => app.attempt("create_party"), "small"),
        button("Join a party", join, "small"),
      ),
    ];
  }
  const { code, members } = app.party;
  const leading = members[0].id === app.client.player?.id;
  return [
    h(
      "div",
      { class: "row" },
      h("h2", { class: "grow" }, "Party ", h("span", { class: "muted" }, code)),
      button("Leave party", () => app.attempt("leave_party"), "small"),
    ),
    h(
      "ul",
      { class: "members" },
      members.map((member, index) =>
        h("li", { key: member.id }, avatar(member), playerName(member), !index && tag("Leader")),
      ),
    ),
    linkRow(`p/${code}`),
    h("p", { class: "muted" }, `${leading ? "Press" : "The leader presses"} Play for everyone.`),
  ];
}
