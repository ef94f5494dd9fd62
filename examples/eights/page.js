import { fill, h } from "playhall";

const SUITS = { clubs: "♣", diamonds: "♦", hearts: "♥", spades: "♠" };
const RANKS = [null, "A", 2, 3, 4, 5, 6, 7, 8, 9, 10, "J", "Q", "K"];
const PLACES = [null, "1st", "2nd", "3rd", "4th", "5th", "6th"];
const WILD = 8;

export default function mount(element, match) {
  const clock = h("progress", { keep: true, max: match.room.options.turn_seconds });
  const mine = () => match.active && match.view.turn === match.seat;
  let eight = null; // the eight whose suit is being chosen
  let drawn = null;

  function face({ suit, rank }, tag, props) {
    const name = `${RANKS[rank]} of ${suit}`;
    const fresh = drawn?.suit === suit && drawn.rank === rank ? "drawn" : "";
    const own = { key: name, class: `face ${suit} ${fresh}`, "aria-label": name };
    return h(tag, { ...own, ...props }, h("b", RANKS[rank]), h("span", SUITS[suit]));
  }

  function held(card) {
    const { top, suit } = match.view;
    const fits = card.rank === WILD || card.rank === top.rank || card.suit === suit;
    const onclick = () => (card.rank === WILD ? choose(card) : match.act("play", { card }));
    return face(card, "button", { disabled: !mine() || !fits, onclick });
  }

  function choose(card) {
    eight = card;
    draw();
  }

  function suitButton(suit) {
    const onclick = () => match.act("play", { card: eight, suit });
    return h("button", { class: `suit ${suit}`, "aria-label": suit, onclick }, SUITS[suit]);
  }

  function player(seat) {
    const { counts, places, turn } = match.view;
    const moving = seat === turn && match.room.phase === "playing";
    const cards = `${counts[seat]} ${counts[seat] === 1 ? "card" : "cards"}`;
    return h(
      "li",
      { class: moving ? "moving" : "", style: { "--color": match.color(seat) } },
      h("b", { class: "clip" }, seat === match.seat ? "You" : match.name(seat)),
      h("span", PLACES[places[seat]] ?? cards),
    );
  }

  function status() {
    if (match.room.phase !== "playing") return "The match is over.";
    if (eight) return "Name a suit.";
    return mine() ? "Your turn." : `${match.name(match.view.turn)} is to play.`;
  }

  function draw() {
    const { hand, counts, places, top, suit, deck } = match.view;
    if (!mine()) eight = null;
    const sorted = [...hand].sort((a, b) => a.suit.localeCompare(b.suit) || a.rank - b.rank);
    const take = { class: "face back", disabled: !mine(), onclick: () => match.act("draw") };
    fill(
      element,
      h(
        "div",
        { class: "eights" },
        h(
          "ul",
          Object.keys({ ...counts, ...places })
            .map(Number)
            .map(player),
        ),
        h(
          "div",
          { class: "middle" },
          h("button", take, h("b", "Draw"), h("small", deck)),
          face(top, "div", { role: "img" }),
          h("div", { class: `suit ${suit}`, role: "img", "aria-label": suit }, SUITS[suit]),
        ),
        h("p", { role: "status" }, status()),
        match.room.phase === "playing" && !match.replay && clock,
        eight && h("div", { class: "row" }, Object.keys(SUITS).map(suitButton)),
        h("div", { class: "hand" }, sorted.map(held)),
      ),
    );
  }

  match.on("view", draw);
  match.on("event", ({ name, data }) => {
    if (name === "drew") drawn = data.card;
    draw();
  });
  match.frames(() => (clock.value = Math.max(0, match.view.deadline - match.time)));
}
