// The rules of Playhall's `arena`, for every Node peer: walls, collisions, gems and a top list.

const [SIZE, SPEED, PLOT, REACH, AREA_PER_GEM] = [50, 3, 100, 35, 80_000];
const SPAN = SIZE + 2 * SPEED;

const below = (limit) => Math.floor(Math.random() * limit);
const clamp = (value, most) => Math.max(0, Math.min(value, most));
const overlaps = (other, x, y) => Math.abs(other.x - x) < SIZE && Math.abs(other.y - y) < SIZE;

export class Arena {
  squares = [];
  /** By plot. */
  gems = new Map();
  top = [];
  #leftToRight = [];

  constructor({ width = 800, height = 600 }) {
    Object.assign(this, { width, height });
    this.gemCount = 1 + Math.floor((width * height) / AREA_PER_GEM);
    this.#scatter();
  }

  join(name) {
    let x, y;
    do [x, y] = [below(this.width - SIZE), below(this.height - SIZE)];
    while (this.squares.some((other) => overlaps(other, x, y)));
    const color = `#${(0x1000000 + below(0x1000000)).toString(16).slice(1)}`;
    const square = {
      seat: this.squares.length,
      x,
      y,
      color,
      name,
      score: 0,
      dx: 0,
      dy: 0,
      close: [],
    };
    this.squares.push(square);
    this.#leftToRight.push(square);
    return square;
  }

  steer(square, { dx, dy }) {
    square.dx = SPEED * (Math.sign(dx) || 0);
    square.dy = SPEED * (Math.sign(dy) || 0);
  }

  /** Returns whether gems, scores and the top list changed. */
  tick() {
    this.#findNeighbours();
    for (const square of this.squares) {
      const x = clamp(square.x + square.dx, this.width - SIZE);
      if (!bumps(square, x, square.y)) square.x = x;
      const y = clamp(square.y + square.dy, this.height - SIZE);
      if (!bumps(square, square.x, y)) square.y = y;
      if (square.close.length) square.close.length = 0;
      this.#collect(square);
    }
    if (this.gems.size === this.gemCount) return false;
    this.#scatter();
    const best = this.squares.filter(({ score }) => score).sort((a, b) => b.score - a.score);
    this.top = best.slice(0, 5).map(({ seat, name, score }) => ({ seat, name, score }));
    return true;
  }

  #findNeighbours() {
    const sorted = this.#leftToRight.sort((a, b) => a.x - b.x);
    for (let i = 1; i < sorted.length; i++) {
      const square = sorted[i];
      for (let j = i - 1; j >= 0 && square.x - sorted[j].x < SPAN; j--) {
        if (Math.abs(square.y - sorted[j].y) >= SPAN) continue;
        square.close.push(sorted[j]);
        sorted[j].close.push(square);
      }
    }
  }

  #collect(square) {
    const x = square.x + SIZE / 2;
    const y = square.y + SIZE / 2;
    const plot = Math.floor(x / PLOT) * 1000 + Math.floor(y / PLOT);
    const gem = this.gems.get(plot);
    if (!gem || Math.abs(gem.x - x) >= REACH || Math.abs(gem.y - y) >= REACH) return;
    this.gems.delete(plot);
    square.score++;
  }

  #scatter() {
    while (this.gems.size < this.gemCount) {
      const [column, row] = [
        below(Math.floor(this.width / PLOT)),
        below(Math.floor(this.height / PLOT)),
      ];
      const plot = column * 1000 + row;
      if (!this.gems.has(plot))
        this.gems.set(plot, { x: (column + 0.5) * PLOT, y: (row + 0.5) * PLOT });
    }
  }
}

function bumps(square, x, y) {
  for (const other of square.close) if (overlaps(other, x, y)) return true;
  return false;
}
