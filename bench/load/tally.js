// What the loads share: seeded choices, latencies, and setting up many things at once.

/** Returns a function that draws a whole number below its argument. */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (sides) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
}

export class Timings {
  #times = [];

  add(milliseconds) {
    this.#times.push(milliseconds);
  }

  /** The count and the percentiles since the last call. */
  take(name) {
    const sorted = Float64Array.from(this.#times.splice(0)).sort();
    const at = (share) => sorted[Math.floor(sorted.length * share)] ?? 0;
    return { [name]: sorted.length, [`${name} p50`]: at(0.5), [`${name} p99`]: at(0.99) };
  }
}

/** Runs `make(0)` to `make(count - 1)`, at most `width` at a time, and returns their results. */
export async function many(count, make, width = 64) {
  const made = [];
  let next = 0;
  const worker = async () => {
    while (next < count) {
      const index = next++;
      made[index] = await make(index);
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
  return made;
}
