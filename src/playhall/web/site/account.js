/** One's account: naming oneself, registering, logging in and out. */

/** @import { App, Screen } from "./app.js" */

import { h } from "playhall";
import { become } from "./visit.js";
import { ask, button, field, form, portrait, toast } from "./widgets.js";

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
  const href = `players/${encodeURIComponent(player.id)}`;
  element.append(
    portrait(player, kind, h("a", { class: "button", href }, "My record")),
    h("div", { class: "cards" }, !player.registered && guestCards(app), leaving(app)),
  );
}

/** @param {App} app */
function guestCards(app) {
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
        saving(app, "rename", "Your name is saved."),
        field("Name", nameInput(app)),
        h("button", "Save"),
      ),
    ),
    card(
      "Register",
      "Keep your record, and play from any device.",
      form(
        saving(app, "register", "You are registered."),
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
  return [
    registered &&
      card(
        "Password",
        "Changing it logs you out everywhere else.",
        form(
          saving(app, "change_password", "Your password is changed."),
          passwordField("current-password"),
          passwordField("new-password", { label: "New one", name: "new_password" }),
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
 * @param {App} app
 * @param {string} name
 * @param {object} body
 */
async function change(app, name, body) {
  await app.client.request(name, body);
  app.tell("change", undefined);
}

/**
 * What a form of this screen submits to.
 * @param {App} app
 * @param {string} name
 * @param {string} done
 */
function saving(app, name, done) {
  return async (/** @type {object} */ body) => {
    await change(app, name, body);
    toast(done);
    app.tell("navigate", undefined);
  };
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
  return [field("Username", h("input", props)), passwordField(autocomplete, { hint })];
}

/**
 * @param {string} autocomplete
 * @param {{label?: string, name?: string, hint?: string}} [options]
 */
function passwordField(autocomplete, { label = "Password", name = "password", hint } = {}) {
  return field(label, h("input", { name, type: "password", required: true, autocomplete }), hint);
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
