// The rules of tic-tac-toe, for every Node peer.

export const TURN_MS = 90_000;

const LINES = ["012", "345", "678", "036", "147", "258", "048", "246"].map((line) =>
  [...line].map(Number),
);
const LINES_THROUGH = Array.from({ length: 9 }, (_, cell) =>
  LINES.filter((line) => line.includes(cell)),
);

export function winsAt(board, cell) {
  const mark = board[cell];
  return LINES_THROUGH[cell].some(
    ([a, b, c]) => board[a] === mark && board[b] === mark && board[c] === mark,
  );
}

export class Series {
  board = Array(9).fill(null);
  turn = 0;
  winners = null;
  tally = { matches: 0, wins: [0, 0], draws: 0 };
  #votes = 0;

  /** Returns false for an illegal move. */
  place(seat, cell) {
    if (this.winners || seat !== this.turn || !Number.isInteger(cell) || this.board[cell] !== null)
      return false;
    this.board[cell] = seat;
    this.turn = 1 - seat;
    if (winsAt(this.board, cell)) this.finish([seat]);
    else if (!this.board.includes(null)) this.finish([]);
    return true;
  }

  finish(winners) {
    this.winners = winners;
    this.tally.matches++;
    if (winners.length) this.tally.wins[winners[0]]++;
    else this.tally.draws++;
  }

  /** Returns true if this vote started the next match. */
  vote(seat) {
    this.#votes |= 1 << seat;
    if (this.#votes !== 3) return false;
    this.#votes = 0;
    this.board.fill(null);
    this.turn = this.tally.matches % 2;
    this.winners = null;
    return true;
  }
}
