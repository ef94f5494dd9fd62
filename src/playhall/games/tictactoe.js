/** Tic-tac-toe's page: the board, whose turn it is, and the clock. Keys 1 to 9 place a mark. */

/** @import { Match } from "playhall" */

import { fill, h, shortcuts } from "playhall";

const MARKS = ["X", "O"];
const LINES = ["012", "345", "678", "036", "147", "258", "048", "246"].map((l) =>
  [...l].map(Number),
);
const HURRY_SECONDS = 10;

/**
 * @param {HTMLElement} element
 * @param {Match<{board: (number | null)[], turn: number, deadline: number}>} match
 */
export default function mount(element, match) {
  const status = h("p", { role: "status" });
  const seconds = h("b", { role: "timer" });
  const bar = h("i");
  const clock = h("div", { class: "clock" }, h("div", status, seconds), h("span", bar));
  const grid = h("div", { class: "board", role: "group", "aria-label": "Board" });
  element.append(h("div", { class: "tictactoe" }, clock, grid));

  /** @param {number} cell */
  const open = (cell) =>
    match.active && match.view.turn === match.seat && match.view.board[cell] === null;
  /** @param {number} cell */
  const place = (cell) => open(cell) && match.act("place", { cell });

  match.on("view", ({ board, turn }) => {
    const won = LINES.filter((line) =>
      line.every((c) => board[c] !== null && board[c] === board[line[0]]),
    );
    const who = turn === match.seat ? "Your turn" : [h("bdi", match.name(turn)), "’s turn"];
    clock.hidden = match.room.phase !== "playing" && !match.replay;
    clock.style.visibility = match.room.phase === "playing" ? "" : "hidden";
    clock.style.setProperty("--color", match.color(turn));
    fill(status, who, ` (${MARKS[turn]})`);
    fill(
      grid,
      board.map((seat, cell) =>
        h("button", {
          class: won.flat().includes(cell) ? "won" : "",
          style: { "--color": match.color(seat ?? turn) },
          "data-mark": MARKS[seat ?? -1],
          "data-hint": open(cell) ? MARKS[turn] : null,
          // Not `disabled`, which would take the keyboard's focus away after each move.
          "aria-disabled": !open(cell),
          "aria-label": `Cell ${cell + 1}: ${MARKS[seat ?? -1] ?? "empty"}`,
          onclick: () => place(cell),
        }),
      ),
    );
  });

  match.frames(() => {
    const left = Math.max(0, match.view.deadline - match.time);
    fill(seconds, !match.replay && `${Math.ceil(left)} s`);
    seconds.classList.toggle("bad", left < HURRY_SECONDS);
    bar.style.scale = `${(left / match.room.options.turn_seconds).toFixed(3)} 1`;
  });
  shortcuts(
    match.signal,
    Object.fromEntries(match.view.board.map((_, c) => [c + 1, () => place(c)])),
  );
}
