// The reading end of the delta format, which docs/deltas.md specifies.

/**
 * @typedef {object} Update
 * @property {number} v
 * @property {any} view Later updates share its unchanged parts: do not change it.
 * @property {number | null} tick
 * @property {number | null} time Match time, in seconds.
 * @property {number | null} last_id The viewer's last applied input.
 * @property {boolean} over This is the match's last view.
 */

/** A number that is put this far from the last one has jumped, and is not expected to go on. */
const LONGEST_STEP = 1e9;

/** Turns the `state` and `delta` events of one connection into whole views. */
export class Decoder {
  /** @type {ViewNode | null} */
  #root = null;
  /** @type {number | null} */
  #lastId = null;

  /**
   * @param {{v: number, view: any, tick?: number | null, time?: number | null,
   *   last_id?: number | null, over?: boolean}} payload
   * @returns {Update}
   */
  state({ v, view, tick = null, time = null, last_id = null, over = false }) {
    this.#root = new ViewNode(view);
    this.#lastId = last_id;
    return { v, view, tick, time, last_id, over };
  }

  /**
   * @param {any[]} payload
   * @returns {Update}
   */
  delta([v, tick, milliseconds, patch, last_id = this.#lastId]) {
    if (!this.#root) {
      throw new Error("A delta came before any state: pass both events to the decoder.");
    }
    this.#lastId = last_id;
    this.#root.edit(patch);
    this.#root.advance();
    return { v, view: this.#root.value, tick, time: milliseconds / 1000, last_id, over: false };
  }
}

/** One value of the view, with its members' nodes or, for a number, its step. */
class ViewNode {
  /** @type {any} */
  value;
  /** @type {Map<string, ViewNode> | ViewNode[] | null} */
  members = null;
  step = 0;
  placed = false;
  edited = false;
  moving = false;

  /** @param {any} value */
  constructor(value) {
    this.#hold(value);
  }

  /** @param {any} value */
  #hold(value) {
    this.value = value;
    this.step = 0;
    if (Array.isArray(value)) {
      this.members = value.map((member) => new ViewNode(member));
    } else if (value !== null && typeof value === "object") {
      this.members = new Map(Object.keys(value).map((key) => [key, new ViewNode(value[key])]));
    } else {
      this.members = null;
    }
  }

  /** @param {number | any[]} patch */
  edit(patch) {
    if (!Array.isArray(patch)) this.step = patch;
    else if (patch.length === 1) this.#put(patch[0]);
    else for (let i = 0; i < patch.length; i += 2) this.#editMember(patch[i], patch[i + 1]);
    this.edited = true;
  }

  /** @param {any} value */
  #put(value) {
    const before = this.value;
    this.#hold(value);
    this.placed = true;
    const numbers = typeof before === "number" && typeof value === "number";
    if (numbers && Math.abs(value - before) < LONGEST_STEP) this.step = value - before;
  }

  /**
   * @param {number | string} address
   * @param {number | string | any[]} patch
   */
  #editMember(address, patch) {
    if (typeof patch === "string") {
      const bytes = new DataView(Uint8Array.from(atob(patch), (c) => c.charCodeAt(0)).buffer);
      for (let i = 0; i < bytes.byteLength / 8; i++) {
        this.#editMember(Number(address) + i, [bytes.getFloat64(i * 8, true)]);
      }
      return;
    }
    const { members } = this;
    const removes = Array.isArray(patch) && patch.length === 0;
    if (Array.isArray(members)) {
      let index = Number(address);
      if (index < 0) {
        index = -1 - index;
        members.splice(index, 0, new ViewNode(null));
      }
      if (removes) members.splice(index, 1);
      else (members[index] ??= new ViewNode(null)).edit(patch);
    } else if (members) {
      let key = String(address);
      if (typeof address === "number" && !members.has(key)) {
        key = [...members.keys()].sort()[address];
      }
      const member = members.get(key) ?? new ViewNode(null);
      if (removes) {
        members.delete(key);
      } else {
        members.set(key, member);
        member.edit(patch);
      }
    }
  }

  advance() {
    const { members } = this;
    if (members) {
      this.moving = false;
      for (const member of members.values()) {
        if (member.edited || member.moving) member.advance();
        this.moving ||= member.moving;
      }
      // fromEntries defines a key called "__proto__", where assigning it would set the prototype.
      this.value = Array.isArray(members)
        ? members.map((member) => member.value)
        : Object.fromEntries(Array.from(members, ([key, member]) => [key, member.value]));
    } else {
      if (this.step !== 0 && !this.placed) this.value += this.step;
      this.moving = this.step !== 0;
    }
    this.edited = this.placed = false;
  }
}
