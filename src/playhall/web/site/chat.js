/** The chat beside every screen: the room's while in one, and else the lobby's. */

/** @import { Child } from "../sdk/dom.js" */
/** @import { Chat, Person, TakenSeat } from "../sdk/protocol.js" */
/** @import { App } from "./app.js" */

import { fill, h } from "playhall";
import { avatar, counted, playerName } from "./widgets.js";

const LINES_KEPT = 200;
const TYPING_EVERY_MS = 3000;
const TYPING_LASTS_MS = 5000;
const NAMES_LISTED = 3;
/** In a larger room, comings and goings would drown the talk. */
const CROWD = 16;

/** @param {App} app */
export function chat(app) {
  const { client, lobby } = app;
  const heading = h("div", { class: "chat-heading" });
  const people = h("ul", { class: "people", "aria-label": "Online" });
  const log = h("ol", { class: "log", role: "log", "aria-label": "Messages", tabIndex: 0 });
  const typing = typists(app);
  const toggle = h("button", {
    type: "button",
    class: "quiet chat-toggle",
    "aria-label": "Show more of the chat",
    "aria-expanded": false,
    onclick() {
      toggle.ariaExpanded = `${element.classList.toggle("open")}`;
      log.scrollTop = log.scrollHeight;
    },
  });
  const parts = [heading, people, log, typing, composer(app, toggle)];
  const element = h("aside", { class: "chat", "aria-label": "Chat" }, parts);
  /** @type {string | null} */
  let channel = null;
  /** @type {TakenSeat[]} */
  let seats = [];

  /** @param {HTMLElement} line */
  function add(line) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(line);
    if (log.children.length > LINES_KEPT) log.firstElementChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }

  /** @param {Chat} line */
  function say({ from, text, room, at }) {
    if (room !== channel) return;
    const title = new Date(at * 1000).toLocaleString();
    add(
      h(
        "li",
        { class: "line", title },
        avatar(from),
        h("p", playerName(from), " ", h("bdi", text)),
      ),
    );
  }

  /** @param {...Child} text */
  function note(...text) {
    add(h("li", { class: "note" }, text));
  }

  /**
   * @param {Person[]} who
   * @param {string} did
   */
  function announce(who, did) {
    const others = who.filter(({ id }) => id !== client.player?.id);
    const names = others.map(({ name }) => name).join(", ");
    if (others.length > NAMES_LISTED) note(`${others.length} players ${did}`);
    else if (others.length) note(h("bdi", names), ` ${did}`);
  }

  function draw() {
    const { room } = client;
    const now = room?.seats ?? [];
    if (channel !== (room?.code ?? null)) {
      channel = room?.code ?? null;
      log.replaceChildren();
    } else if (now.length <= CROWD) {
      announce(without(now, seats), "joined");
      announce(without(seats, now), "left");
    }
    seats = now;
    const watching = room?.spectators ? `, ${room.spectators} watching` : "";
    const count = room ? counted(now.length, "player") + watching : `${lobby.online} online`;
    fill(heading, h("h2", room ? "Room chat" : "Lobby"), h("span", { class: "live" }, count));
    people.hidden = !!room;
    fill(
      people,
      [...lobby.people.values()].map((p) => h("li", { key: p.id }, playerName(p))),
    );
  }

  app.watch(draw);
  lobby.on("change", draw);
  lobby.on("history", (lines) => {
    if (channel) return;
    log.replaceChildren();
    lines.forEach(say);
  });
  client.on("chat", say);
  lobby.on("renamed", ([before, after]) => {
    if (!channel) note(h("bdi", before), " is now ", h("bdi", after));
  });
  lobby.on("turnover", ({ joined, left }) => {
    if (channel) return;
    announce(joined, "joined");
    announce(left, "left");
  });
  client.on("listings", ({ opened }) => {
    for (const { host, game, code } of channel ? [] : opened.slice(0, NAMES_LISTED)) {
      note(h("bdi", host || "Someone"), " opened ", h("a", { href: `r/${code}` }, app.title(game)));
    }
  });
  return element;
}

/**
 * @param {Person[]} people
 * @param {Person[]} others
 */
function without(people, others) {
  const ids = new Set(others.map(({ id }) => id));
  return people.filter(({ id }) => !ids.has(id));
}

/**
 * @param {App} app
 * @param {HTMLElement} toggle
 */
function composer(app, toggle) {
  let toldAt = -Infinity;
  const input = h("input", {
    class: "grow",
    placeholder: "Say something",
    "aria-label": "Message",
    autocomplete: "off",
    enterKeyHint: "send",
    onkeydown: ({ key }) => key === "Escape" && input.blur(),
    oninput() {
      if (performance.now() - toldAt < TYPING_EVERY_MS || app.client.status !== "online") return;
      toldAt = performance.now();
      app.client.request("typing").catch(() => {});
    },
  });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const text = input.value;
    if (!text.trim()) return;
    input.value = "";
    toldAt = -Infinity;
    // A line that was refused comes back, to be sent again.
    if (!(await app.attempt("say", { text }))) input.value ||= text;
  }

  return h("form", { class: "composer", onsubmit }, toggle, input, h("button", "Send"));
}

/** @param {App} app */
function typists({ client }) {
  const element = h("p", { class: "typing clip" });
  /** @type {Map<string, {name: string, timer: number}>} */
  const active = new Map();

  /**
   * @param {Person} person
   * @param {boolean} typing
   */
  function set(person, typing) {
    clearTimeout(active.get(person.id)?.timer);
    active.delete(person.id);
    if (typing && person.id !== client.player?.id) {
      const timer = setTimeout(() => set(person, false), TYPING_LASTS_MS);
      active.set(person.id, { name: person.name, timer });
    }
    const [first, second] = active.values();
    const text = second
      ? `${active.size} people are typing…`
      : [h("bdi", first?.name), " is typing…"];
    fill(element, first && text);
  }

  client.on("typing", ({ from, typing, room }) => {
    set(from, typing && room === (client.room?.code ?? null));
  });
  client.on("chat", ({ from }) => set(from, false));
  return element;
}
