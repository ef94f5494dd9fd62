/** Home: the games, the open rooms and one's party. */

/** @import { Listing } from "../sdk/protocol.js" */
/** @import { GameInfo } from "./api.js" */
/** @import { App, Screen } from "./app.js" */

import { fill, h, seatColor } from "playhall";
import { askName } from "./account.js";
import { fields } from "./forms.js";
import { party } from "./party.js";
import { ask, button, field, form, tag } from "./widgets.js";

const TABLE_OF_BOTS = 4;

/** @type {Screen} */
export function home(app, element, signal) {
  const greeting = h("div", { class: "greeting" });
  const rooms = h("ul", { class: "rooms" });
  const friends = h("section", { class: "card stack", "aria-label": "Party" });
  element.append(
    h("div", { class: "welcome" }, greeting, joinForm(app)),
    h(
      "div",
      { class: "games" },
      app.games.map((game, index) => gameCard(app, game, index)),
    ),
    h(
      "div",
      { class: "split" },
      h("section", { class: "card stack" }, h("h2", "Open rooms"), rooms),
      friends,
    ),
  );

  function draw() {
    const { player, room } = app.client;
    const rename =
      player && !player.registered && button("Change name", () => askName(app), "link");
    fill(
      greeting,
      h("h1", "What shall we play?"),
      h("p", { class: "muted" }, "You are ", h("bdi", player?.name ?? "arriving"), ". ", rename),
    );
    const open = [...app.lobby.rooms.values()]
      .filter(({ joinable, watchable }) => !room && (joinable || watchable))
      .sort((a, b) => Number(b.joinable) - Number(a.joinable));
    const none = room ? "Leave your room to see the others." : "None right now. Open the first!";
    fill(rooms, open.length ? open.map((r) => listing(app, r)) : h("li", { class: "muted" }, none));
    fill(friends, party(app));
  }

  app.watch(draw, signal);
  app.lobby.on("change", draw, signal);
}

/**
 * Opens a private room, and fills it with bots.
 * @param {App} app
 * @param {GameInfo} game
 */
export async function playBot(app, game) {
  if (app.ticket) await app.attempt("unqueue");
  await app.vacate();
  if (!(await app.attempt("create", { game: game.name, private: true }))) return;
  const seats = Math.max(game.min_seats, Math.min(game.max_seats, TABLE_OF_BOTS));
  for (let taken = 1; taken < seats; taken++) {
    if (!(await app.attempt("add_bot"))) return;
  }
  if (app.client.room?.phase === "waiting" && !game.characters.length) await app.attempt("ready");
}

/** @param {App} app */
function joinForm(app) {
  const input = h("input", {
    name: "code",
    class: "code-input grow",
    placeholder: "Room code",
    "aria-label": "Room code",
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: false,
    required: true,
    pattern: String.raw`.*[\p{L}\p{N}].*`,
  });
  return form(
    // A whole link may be pasted.
    ({ code }) => app.go(`r/${encodeURIComponent(code.trim().replace(/.*\/r\/|[?#].*|\//g, ""))}`),
    h("div", { class: "row" }, input, h("button", "Join")),
  );
}

/**
 * @param {App} app
 * @param {GameInfo} game
 * @param {number} index
 */
function gameCard(app, game, index) {
  const { name, title, cover, min_seats, max_seats, drop_in } = game;
  const seats = min_seats === max_seats ? min_seats : `${min_seats}–${max_seats}`;
  return h(
    "article",
    { class: "game card", "aria-label": title },
    h(
      "div",
      { class: "cover", style: { "--color": seatColor(index) } },
      cover ? h("img", { src: cover, alt: "" }) : h("span", { "aria-hidden": true }, [...title][0]),
      tag(drop_in ? "Drop in" : `${seats} ${max_seats === 1 ? "player" : "players"}`),
    ),
    h("div", { class: "about" }, h("h2", title), h("p", { class: "muted" }, game.description)),
    h(
      "div",
      { class: "ways" },
      button("Play", () => app.queue(name, false), "primary"),
      !drop_in && max_seats > 1 && button("Ranked", () => app.queue(name, true), "small"),
      game.bot && button("Play a bot", () => playBot(app, game), "small"),
      button("New room", () => create(app, game), "small"),
    ),
  );
}

/**
 * @param {App} app
 * @param {GameInfo} game
 */
function create(app, game) {
  const options = fields(game.options, game.options);
  /** @param {string} name */
  const box = (name) => h("input", { type: "checkbox", name });
  ask(
    `New room of ${game.title}`,
    "Create",
    async ({ hidden, screen }) => {
      const body = {
        game: game.name,
        options: options.read(),
        private: !!hidden,
        screen: !!screen,
      };
      await app.vacate();
      await app.client.request("create", body);
    },
    options.element,
    field("Private", box("hidden"), "Only those with the link or the code can join."),
    game.spectators &&
      field("Host screen", box("screen"), "This device shows the game to all, and takes no seat."),
  );
}

/**
 * @param {App} app
 * @param {Listing} room
 */
function listing(app, { code, game, host, players, capacity, joinable, watchable, phase }) {
  return h(
    "li",
    { key: code },
    h(
      "div",
      { class: "grow" },
      h("b", app.title(game)),
      h("p", { class: "muted clip" }, h("bdi", host), host && " · ", `${players}/${capacity}`),
    ),
    phase === "playing" && tag("Live", "good"),
    watchable && h("a", { class: "button small", href: `r/${code}?watch` }, "Watch"),
    joinable && h("a", { class: "button small primary", href: `r/${code}` }, "Join"),
  );
}
