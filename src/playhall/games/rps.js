/** The page of rock-paper-scissors. R, P and S throw. */

/** @import { Match } from "playhall" */

import { fill, h, shortcuts } from "playhall";

/** @type {Record<string, string>} */
const HANDS = { rock: "✊", paper: "✋", scissors: "✌️" };

/**
 * @param {HTMLElement} element
 * @param {Match<{
 *   scores: number[], thrown: boolean[], rounds: number, hand: string | null,
 *   last: {hands: string[], winner: number | null} | null,
 * }>} match
 */
export default function mount(element, match) {
  const near = match.seat ?? 0;
  const mayThrow = () => match.active && !match.view.thrown[near];
  /** @param {string} hand */
  const play = (hand) => mayThrow() && match.act("throw", { hand });
  /** @param {number} seat */
  const name = (seat) => (seat === match.seat ? "You" : h("bdi", match.name(seat)));

  /** @param {number} seat */
  function side(seat) {
    const { scores, thrown, last, rounds, hand } = match.view;
    // The last round stays up until the viewer throws again.
    const shown = hand ? seat === near && hand : last?.hands[seat];
    const won = !hand && last?.winner === seat;
    return h(
      "div",
      { class: `side ${won ? "won" : ""}`, style: { "--color": match.color(seat) } },
      h("b", { class: "clip" }, name(seat)),
      h(
        "div",
        { class: "hand", key: `${rounds} ${shown}`, role: "img", "aria-label": shown || "hidden" },
        shown ? HANDS[shown] : "?",
      ),
      h("b", { class: "score" }, scores[seat]),
      match.room.phase === "playing" &&
        h(
          "small",
          { class: thrown[seat] ? "good" : "muted" },
          thrown[seat] ? "Thrown" : "Choosing…",
        ),
    );
  }

  function story() {
    const { last, hand } = match.view;
    if (hand) return ["Waiting for ", name(1 - near), "…"];
    if (!last) return match.active ? "Pick a hand." : "Both are choosing.";
    if (last.winner === null) return `Both threw ${last.hands[0]}.`;
    const [won, lost] = [last.hands[last.winner], last.hands[1 - last.winner]];
    return [name(last.winner), ` took the round: ${won} beats ${lost}.`];
  }

  match.on("view", ({ hand }) => {
    const choices = Object.entries(HANDS).map(([each, sign]) =>
      h(
        "button",
        { "aria-disabled": !mayThrow(), "aria-pressed": each === hand, onclick: () => play(each) },
        h("span", { "aria-hidden": true }, sign),
        each[0].toUpperCase() + each.slice(1),
      ),
    );
    const goal = h("p", { class: "muted" }, "First to", h("b", match.room.options.wins));
    fill(
      element,
      h(
        "div",
        { class: "rps" },
        h("div", { class: "duel" }, side(near), goal, side(1 - near)),
        h("p", { role: "status" }, story()),
        match.active && h("div", { class: "choices" }, choices),
      ),
    );
  });
  shortcuts(match.signal, {
    r: () => play("rock"),
    p: () => play("paper"),
    s: () => play("scissors"),
  });
}
