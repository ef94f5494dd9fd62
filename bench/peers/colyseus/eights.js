// The rules of examples/eights on Colyseus. A StateView shows each client its own hand.

import { Room } from "@colyseus/core";
import { Encoder, schema, StateView, t } from "@colyseus/schema";
import { numberOf, rankOf, suitOf, SUITS, WILD } from "../rules/cards.js";

Encoder.BUFFER_SIZE = 4096;
const [SEATS, HAND, TURN_MS] = [4, 5, 30_000];

const Seat = schema(
  { name: t.string(), hand: t.array("uint8").view(), count: t.uint8(), place: t.uint8() },
  "Seat",
);
const State = schema(
  {
    seats: t.array(Seat),
    top: t.uint8(),
    suit: t.uint8(),
    deck: t.uint8(),
    turn: t.uint8(),
    deadline: t.uint32(),
    over: t.boolean(),
    winners: t.array("uint8"),
  },
  "State",
);

function shuffle(cards) {
  for (let i = cards.length - 1; i > 0; i--) {
    const j = Math.floor(Math.random() * (i + 1));
    [cards[i], cards[j]] = [cards[j], cards[i]];
  }
  return cards;
}

export class GameRoom extends Room {
  maxClients = SEATS;
  patchRate = 1000;
  seats = [];
  votes = new Set();
  matches = 0;

  onCreate() {
    this.state = new State();
    const inTurn = (move) => (client, args, ctx) => {
      const legal =
        this.playing && client.userData === this.state.turn && move(client.userData, args);
      if (!legal) return ctx.reject("illegal");
    };
    this.onMessage("play", inTurn(this.play.bind(this)));
    this.onMessage("draw", inTurn(this.draw.bind(this)));
    this.onMessage("rematch", (client, _, ctx) => this.rematch(client, ctx));
  }

  onJoin(client, { name }) {
    const seat = new Seat({ name, count: 0, place: 0 });
    client.userData = this.seats.push(seat) - 1;
    this.state.seats.push(seat);
    client.view = new StateView();
    client.view.add(seat);
    if (this.seats.length < SEATS) return;
    this.turnClock = this.clock.setInterval(
      () => this.playing && this.draw(this.state.turn),
      TURN_MS,
    );
    this.deal();
  }

  deal() {
    this.deck = shuffle(Array.from({ length: 52 }, (_, card) => card));
    for (const seat of this.seats) {
      seat.hand.clear();
      seat.hand.push(...this.deck.splice(-HAND));
      seat.count = HAND;
      seat.place = 0;
    }
    const top = this.deck.pop();
    this.pile = [top];
    this.playing = [...this.seats.keys()];
    this.passes = 0;
    this.state.winners.clear();
    this.state.assign({ top, suit: suitOf(top), over: false });
    this.giveTurn(this.matches++ % SEATS);
  }

  play(number, { card: named, suit }) {
    const { state } = this;
    const seat = this.seats[number];
    const card = numberOf(named);
    const index = seat.hand.indexOf(card);
    const wild = rankOf(card) === WILD;
    if (index < 0 || !(wild || rankOf(card) === rankOf(state.top) || suitOf(card) === state.suit))
      return false;
    seat.hand.splice(index, 1);
    this.pile.push(card);
    state.top = card;
    state.suit = wild && SUITS.includes(suit) ? SUITS.indexOf(suit) : suitOf(card);
    this.passes = 0;
    if (--seat.count === 0) {
      this.playing = this.playing.filter((other) => other !== number);
      seat.place = SEATS - this.playing.length;
    }
    return this.endTurn();
  }

  draw(number) {
    if (!this.deck.length) this.deck = shuffle(this.pile.splice(0, this.pile.length - 1));
    if (this.deck.length) this.seats[number].count = this.seats[number].hand.push(this.deck.pop());
    else this.passes++;
    return this.endTurn();
  }

  endTurn() {
    const { playing, state } = this;
    if (playing.length > 1 && this.passes < playing.length) {
      this.giveTurn(playing.find((number) => number > state.turn) ?? playing[0]);
    } else {
      const left = playing.map((number) => this.seats[number]);
      for (const seat of left)
        seat.place =
          SEATS - left.length + 1 + left.filter(({ count }) => count < seat.count).length;
      this.seats.forEach((seat, number) => seat.place === 1 && state.winners.push(number));
      this.playing = null;
      state.over = true;
      this.broadcastPatch();
    }
    return true;
  }

  giveTurn(number) {
    this.state.turn = number;
    this.state.deck = this.deck.length;
    this.state.deadline = this.clock.elapsedTime + TURN_MS;
    this.turnClock.reset();
    this.broadcastPatch();
  }

  rematch(client, ctx) {
    if (!this.state.over) return ctx.reject("wrong_phase");
    if (this.votes.add(client).size < SEATS)
      return void this.broadcast("voted", client.userData, { except: client });
    this.votes.clear();
    this.deal();
  }
}
