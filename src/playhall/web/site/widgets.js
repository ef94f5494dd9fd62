/** The small parts that screens are made of. */

/** @import { Child } from "../sdk/dom.js" */
/** @import { Person } from "../sdk/protocol.js" */

import { fill, h, seatColor } from "playhall";

const TOAST_MS = 4000;

/**
 * @param {{id: string, name: string}} person
 * @param {string} [color] by default one that follows from the id
 * @param {string | null} [icon]
 */
export function avatar({ id, name }, color, icon) {
  const hash = [...id].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  const style = { "--color": color ?? seatColor(hash) };
  const initial = [...name][0]?.toUpperCase();
  return h("span", { class: "avatar", style, "aria-hidden": true }, icon ?? initial);
}

/**
 * A name, linked to its profile. The mark of a registered name is drawn, so it cannot be typed.
 * @param {Person & {bot?: boolean}} person
 */
export function playerName({ id, name, registered, bot }) {
  const href = bot ? null : `players/${encodeURIComponent(id)}`;
  return h(
    "a",
    { class: "name", href },
    h("bdi", { class: "clip" }, name),
    registered && h("i", { class: "registered", role: "img", title: "Registered" }),
    bot && tag("bot"),
  );
}

/**
 * The top of a screen about one player.
 * @param {Person} player
 * @param {string} about
 * @param {Child} [action]
 */
export function portrait(player, about, action) {
  const words = [h("h1", h("bdi", player.name)), h("p", { class: "muted" }, about)];
  return h("div", { class: "person" }, avatar(player), h("div", { class: "grow" }, words), action);
}

/**
 * @param {Child} text
 * @param {string} [tone]
 */
export function tag(text, tone = "") {
  return h("span", { class: `tag ${tone}` }, text);
}

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {string} [style] its classes
 */
export function button(label, onclick, style = "") {
  return h("button", { type: "button", class: style, onclick, key: label }, label);
}

/** @param {string} text */
export function waiting(text) {
  return h("p", { class: "waiting", role: "status" }, h("span", { class: "spinner" }), text);
}

/**
 * Fills a screen that has nothing else to show.
 * @param {string} title
 * @param {string} message
 * @param {...Child} actions
 */
export function notice(title, message, ...actions) {
  const ways = actions.length
    ? actions
    : h("a", { class: "button primary", href: "." }, "All games");
  return h(
    "section",
    { class: "notice", role: "alert" },
    h("h1", title),
    h("p", { class: "muted" }, message),
    h("div", { class: "row" }, ways),
  );
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {string} [style] its classes
 */
export function table(headings, rows, style = "") {
  return h(
    "table",
    { class: style },
    h(
      "thead",
      h(
        "tr",
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", label), control, hint && h("small", hint));
}

/**
 * A form that cannot be sent twice at once, and shows why it failed.
 * @param {(values: Record<string, string>) => unknown} submit
 * @param {...Child} children
 */
export function form(submit, ...children) {
  const problem = h("p", { class: "problem", role: "alert" });
  const element = h("form", { class: "stack", keep: true }, children, problem);
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    try {
      await submit(/** @type {any} */ (Object.fromEntries(new FormData(element))));
    } catch (error) {
      fill(problem, messageOf(error));
    }
    element.ariaBusy = null;
  };
  return element;
}

/**
 * Asks in a dialog, which closes once `submit` has succeeded.
 * @param {string} title
 * @param {string} verb
 * @param {(values: Record<string, string>) => unknown} submit
 * @param {...Child} children
 */
export function ask(title, verb, submit, ...children) {
  const buttons = [button("Cancel", () => dialog.close()), h("button", { class: "primary" }, verb)];
  const send = (/** @type {Record<string, string>} */ values) =>
    Promise.resolve(submit(values)).then(() => dialog.close());
  const dialog = modal(title, form(send, children, h("div", { class: "row end" }, buttons)));
}

/**
 * @param {string} title
 * @param {Child} content
 */
export function inform(title, content) {
  const dialog = modal(title, [content, button("Close", () => dialog.close())]);
}

/**
 * @param {string} title
 * @param {Child} content
 * @returns {HTMLDialogElement}
 */
function modal(title, content) {
  const body = h("div", { class: "stack" }, h("h2", title), content);
  const dialog = h("dialog", { class: "card", "aria-label": title }, body);
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/** @param {string} text */
export function toast(text) {
  const shelf =
    document.querySelector(".toasts") ??
    document.body.appendChild(h("div", { class: "toasts", role: "status" }));
  const note = h("div", { class: "toast" }, text);
  for (const old of [...shelf.children]) if (old.textContent === text) old.remove();
  shelf.append(note);
  if (shelf.children.length > 3) shelf.firstElementChild?.remove();
  setTimeout(() => note.remove(), TOAST_MS);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : `${error}`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/**
 * A rating's change, signed and coloured.
 * @param {number} before
 * @param {number} after
 */
export function change(before, after) {
  const by = Math.round(after) - Math.round(before);
  return h("b", { class: by < 0 ? "bad" : "good" }, by < 0 ? `−${-by}` : `+${by}`);
}

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${`${whole % 60}`.padStart(2, "0")}`;
}

/** @param {[label: string, href: string, current: boolean][]} links */
export function tabs(links) {
  return h(
    "nav",
    { class: "tabs" },
    links.map(([label, href, current]) => h("a", { href, "aria-current": current || null }, label)),
  );
}
