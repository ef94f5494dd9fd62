/** Smooth movement over a network: others a little in the past, oneself a little ahead. */

/** @import { Match } from "./match.js" */
/** @import { State } from "./protocol.js" */

const POSITION = ["x", "y"];
const SNAP = 150;
const STEP_MS = 1000 / 60;
const HISTORY_MS = 1000;
const JITTER_MS = 50;
const CORRECTION_MS = 100;

/**
 * @typedef {object} Blending
 * @property {string[]} [fields] the numeric fields to smooth; `x` and `y` by default
 * @property {number} [snap] a change larger than this is a jump, and is shown as one
 */

/**
 * Shows entities between the two updates around a moment just past. The delay follows the send
 * rate and the jitter, so that the next update is nearly always there in time.
 * @template View
 * @template {object} Entity
 * @param {Match<View>} match
 * @param {Blending & {entities: (view: View) => Record<string, Entity>}} options
 * @returns {{sample(now: number): Record<string, Entity>}}
 */
export function interpolate(match, { entities, fields = POSITION, snap = SNAP }) {
  /** @type {{time: number, arrived: number, entities: Record<string, Entity>}[]} */
  const updates = [];
  let interval = 50;
  /** Local time less the match time that is shown. */
  let lag = NaN;
  let wantedLag = 0;
  let sampledAt = 0;

  /** @param {State} state */
  function record(state) {
    const arrived = performance.now();
    const time = state.time == null ? arrived : state.time * 1000;
    // Match time goes back when a server restarts from its last save.
    if (time < (updates.at(-1)?.time ?? 0)) updates.length = 0;
    const last = updates.at(-1);
    // An unchanged view is not sent: after a silence, everything stood still until just now.
    if (last && time - last.time > interval * 4) {
      updates.push({ ...last, time: time - interval, arrived: arrived - interval });
    }
    if (last) interval += (Math.min(time - last.time, interval * 2) - interval) * 0.1;
    updates.push({ time, arrived, entities: entities(state.view) });
    while (updates[0].time < time - HISTORY_MS) updates.shift();
    const transits = updates.map((update) => update.arrived - update.time).sort((a, b) => a - b);
    wantedLag = transits[Math.floor(transits.length * 0.9)] + interval + STEP_MS;
  }

  record(match.state);
  match.on("state", record);
  return {
    sample(now) {
      if (match.replay) return entities(match.view);
      // The shown clock runs at most a tenth fast or slow, unless it is far off.
      const most = (now - sampledAt) / 10;
      const error = wantedLag - lag;
      lag = Math.abs(error) < HISTORY_MS / 2 ? lag + clamp(error, -most, most) : wantedLag;
      sampledAt = now;
      const time = now - lag;
      const next = updates.findIndex((update) => update.time > time);
      if (next <= 0) return updates[next < 0 ? updates.length - 1 : 0].entities;
      const [from, to] = [updates[next - 1], updates[next]];
      const share = (time - from.time) / (to.time - from.time);
      /** @type {Record<string, Entity>} */
      const blended = {};
      for (const [id, entity] of Object.entries(to.entities)) {
        const gaps = from.entities[id] && difference(from.entities[id], entity, fields, snap);
        blended[id] = gaps ? shift(entity, fields, gaps, 1 - share) : entity;
      }
      return blended;
    },
  };
}

/**
 * Shows one's own entity where the server will have it once it has heard every input so far.
 * An input is held until the next. Each update from the server is the new starting point, and
 * what the prediction got wrong fades out.
 * @template View
 * @template {object} Entity
 * @template {object} Input
 * @param {Match<View>} match
 * @param {Blending & {
 *   action: string,
 *   input: Input,
 *   entity: (view: View) => Entity | undefined,
 *   step: (entity: Entity, input: Input, dt: number, view: View) => void,
 * }} options `input` is the one at rest; `step` moves a copy of the entity on by `dt` seconds
 * @returns {{send(input: Input): void, sample(now: number): Entity | undefined}}
 */
export function predict(match, { action, input, entity, step, fields = POSITION, snap = SNAP }) {
  /** The last input that the server applied, then those that it has not. */
  let inputs = [{ id: 0, at: -Infinity, input }];
  let state = match.state;
  let arrived = performance.now();
  /** Local time less match time, for an input as it is sent and as it is applied. */
  let lead = NaN;
  let interval = HISTORY_MS;
  let error = fields.map(() => 0);
  let errorAt = 0;

  /** @param {number} now */
  function simulate(now) {
    const known = entity(state.view);
    if (!known || !match.active) return known;
    let time = Number.isNaN(lead) ? now : (state.time ?? 0) * 1000 + lead;
    // While the server is silent, the entity has not moved, whatever input is held.
    time += Math.max(0, now - arrived - 2 * interval - JITTER_MS);
    time = Math.max(Math.min(time, inputs[1]?.at ?? now), now - HISTORY_MS);
    const moved = structuredClone(known);
    inputs.forEach((held, index) => {
      const end = Math.min(now, inputs[index + 1]?.at ?? now);
      for (; time < end; time = Math.min(end, time + STEP_MS)) {
        step(moved, held.input, Math.min(STEP_MS, end - time) / 1000, state.view);
      }
    });
    return moved;
  }

  /** @param {number} now */
  function sample(now) {
    const moved = simulate(now);
    const fading = Math.exp(Math.min(0, errorAt - now) / CORRECTION_MS);
    return moved && match.active ? shift(moved, fields, error, fading) : moved;
  }

  /** @param {Input} next */
  function send(next) {
    if (!match.active) return;
    const at = performance.now();
    const accepted = match.act(action, next);
    const sent = { id: match.lastAct, at, input: next };
    inputs.push(sent);
    accepted.then((ok) => {
      if (!ok) inputs = inputs.filter((held, index) => held !== sent || index === 0);
    });
  }

  match.on("state", (next) => {
    const now = performance.now();
    const shown = sample(now);
    const applied = inputs.findLastIndex((held) => held.id <= (next.last_id ?? 0));
    if (applied > 0) {
      inputs = inputs.slice(applied);
      // The first update to show an input has moved by it for about one tick.
      lead = inputs[0].at + STEP_MS - (next.time ?? 0) * 1000;
    }
    const gap = ((next.time ?? 0) - (state.time ?? 0)) * 1000;
    if (gap > 0) interval = Math.min(interval, gap);
    state = next;
    arrived = errorAt = now;
    const corrected = simulate(now);
    error = (shown && corrected && difference(shown, corrected, fields, snap)) ?? error.fill(0);
  });
  // The server lets go of a held input when the link drops.
  match.on("resumed", () => {
    lead = NaN;
    send(inputs[inputs.length - 1].input);
  });
  return { send, sample };
}

/**
 * `a - b` for each field, or null if that is a jump.
 * @param {any} a
 * @param {any} b
 * @param {string[]} fields
 * @param {number} snap
 */
function difference(a, b, fields, snap) {
  const gaps = fields.map((field) => a[field] - b[field]);
  return gaps.every((gap) => Math.abs(gap) <= snap) ? gaps : null;
}

/**
 * @template {object} Entity
 * @param {Entity} entity
 * @param {string[]} fields
 * @param {number[]} gaps
 * @param {number} share
 * @returns {Entity}
 */
function shift(entity, fields, gaps, share) {
  const moved = /** @type {any} */ ({ ...entity });
  fields.forEach((field, index) => (moved[field] += gaps[index] * share));
  return moved;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
