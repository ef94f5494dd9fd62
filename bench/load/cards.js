// Rooms of Crazy Eights for four, in which each player plays the first card that fits.

import assert from "node:assert";
import { cardOf, SUITS, WILD } from "../peers/rules/cards.js";
import { Load as Turns } from "./turns.js";

/** Colyseus sends a card as one byte. */
function sight({ view }, seat) {
  if (view.hand) return view;
  return {
    hand: Array.from(view.seats[seat].hand, cardOf),
    top: cardOf(view.top),
    suit: SUITS[view.suit],
  };
}

export class Load extends Turns {
  game = { name: "eights", seats: 4, hostStarts: true };
  auditEvery = 1;

  async playMatch(table) {
    const { players } = table;
    let first;
    for (;;) {
      const seat = players[0].view.turn;
      const { hand, top, suit } = sight(players[seat], seat);
      const card = hand.find(
        (card) => card.suit === suit || card.rank === top.rank || card.rank === WILD,
      );
      await (card
        ? this.move(table, seat, "play", { card, suit: hand[0].suit })
        : this.move(table, seat, "draw", {}));
      const other = (seat + 1) % players.length;
      if (card) assert.equal(sight(players[other], other).top.rank, card.rank);
      if (card && hand.length === 1) first ??= seat;
      const { winners } = players[seat];
      if (winners)
        return assert(
          first === undefined || winners[0] === first,
          "The first one out did not win.",
        );
    }
  }
}
