/** Who one is: arriving as a guest, naming oneself, registering, logging in and out. */

/** @import { Options } from "../sdk/client.js" */
/** @import { App, Screen } from "./app.js" */

import { connect, h } from "playhall";
import { ask, avatar, button, field, form, notice, toast } from "./widgets.js";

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

/** @param {App} app */
export function askName(app) {
  const input = nameInput(app);
  ask("Your name", "Save", (body) => change(app, "rename", body), field("Name", input));
  input.select();
}

/** @type {Screen} */
export async function account(app, element) {
  await app.online();
  const { player } = app.client;
  if (!player) return;
  const kind = player.registered ? "Registered player" : "Guest, remembered by this browser";
  document.title = "Account · Playhall";
  element.append(
    h(
      "div",
      { class: "person" },
      avatar(player),
      h("div", { class: "grow" }, h("h1", h("bdi", player.name)), h("p", { class: "muted" }, kind)),
      h("a", { class: "button", href: `players/${encodeURIComponent(player.id)}` }, "My record"),
    ),
    h("div", { class: "cards" }, !player.registered && guestCards(app), leaving(app)),
  );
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

/** @param {App} app */
function guestCards(app) {
  /**
   * @param {string} name
   * @param {Record<string, string>} body
   * @param {string} done
   */
  async function save(name, body, done) {
    await change(app, name, body);
    toast(done);
    app.tell("navigate", undefined);
  }

  /** @param {Record<string, string>} values */
  async function logIn({ username, password }) {
    if (app.committed) throw new Error("Finish or leave your match first.");
    await become({ login: { username, password } });
    await app.vacate();
    location.assign(document.baseURI);
  }

  return [
    card(
      "Name",
      "What others see. It need not be unique.",
      form(
        (body) => save("rename", body, "Your name is saved."),
        field("Name", nameInput(app)),
        h("button", "Save"),
      ),
    ),
    card(
      "Register",
      "Keep your record, and play from any device.",
      form(
        (body) => save("register", body, "You are registered."),
        credentials("new-password", "At least 8 characters."),
        h("button", { class: "primary" }, "Register"),
      ),
    ),
    card(
      "Log in",
      "Go on as a player who registered before.",
      form(logIn, credentials("current-password"), h("button", "Log in")),
    ),
  ];
}

/** @param {App} app */
function leaving(app) {
  const { registered } = app.client.player ?? {};
  const confirmDeletion = () =>
    ask(
      "Delete your account?",
      "Delete",
      (body) => app.client.request("delete_account", body),
      h("p", { class: "muted" }, "Your name, ratings and history go for good."),
      registered && passwordField("current-password"),
    );
  /** @param {Record<string, string>} body */
  async function changePassword(body) {
    await app.client.request("change_password", body);
    toast("Your password is changed.");
    app.tell("navigate", undefined);
  }

  const fresh = h("input", {
    name: "new_password",
    type: "password",
    required: true,
    autocomplete: "new-password",
  });
  return [
    registered &&
      card(
        "Password",
        "Changing it logs you out everywhere else.",
        form(
          changePassword,
          passwordField("current-password"),
          field("New one", fresh),
          h("button", "Change"),
        ),
      ),
    registered &&
      card(
        "Log out",
        "Your record stays for next time.",
        button("Log out", () => app.attempt("logout")),
      ),
    card(
      "Delete",
      "Remove this player and their record.",
      button("Delete account", confirmDeletion, "danger"),
    ),
  ];
}

/**
 * Makes this tab another player, from its next page on.
 * @param {Options} who
 */
async function become(who) {
  const client = connect(who);
  await client.ping();
  client.close();
}

/**
 * @param {App} app
 * @param {string} name
 * @param {object} body
 */
async function change(app, name, body) {
  await app.client.request(name, body);
  app.tell("change", undefined);
}

/** @param {App} app */
function nameInput({ client }) {
  const value = client.player?.name;
  return h("input", { name: "name", value, required: true, autocomplete: "nickname" });
}

/**
 * @param {string} autocomplete
 * @param {string} [hint]
 */
function credentials(autocomplete, hint) {
  const props = { name: "username", required: true, autocomplete: "username", spellcheck: false };
  return [field("Username", h("input", props)), passwordField(autocomplete, hint)];
}

/**
 * @param {string} autocomplete
 * @param {string} [hint]
 */
function passwordField(autocomplete, hint) {
  const props = { name: "password", type: "password", required: true, autocomplete };
  return field("Password", h("input", props), hint);
}

/**
 * @param {string} title
 * @param {string} about
 * @param {HTMLElement} content
 */
function card(title, about, content) {
  const heading = h("div", h("h2", title), h("p", { class: "muted" }, about));
  return h("section", { class: "card stack", "aria-label": title }, heading, content);
}
