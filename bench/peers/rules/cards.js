// A playing card as a number from 0 to 51.

export const SUITS = ["clubs", "diamonds", "hearts", "spades"];
export const WILD = 8;

export const suitOf = (number) => number & 3;
export const rankOf = (number) => (number >> 2) + 1;
export const cardOf = (number) => ({ suit: SUITS[suitOf(number)], rank: rankOf(number) });
export const numberOf = ({ suit, rank }) => (rank - 1) * 4 + SUITS.indexOf(suit);
