/** Typed events. */

/** @template Events each event's name, and the type of its payload */
export class Emitter {
  /** @type {Map<keyof Events, Set<(payload: any) => void>>} */
  #listeners = new Map();

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(payload: Events[Name]) => void} listener
   * @param {AbortSignal} [signal] stops the listening
   * @returns {() => void} stops the listening
   */
  on(name, listener, signal) {
    const listeners = this.#listeners.get(name) ?? new Set();
    const off = () => void listeners.delete(listener);
    if (!signal?.aborted) this.#listeners.set(name, listeners.add(listener));
    signal?.addEventListener("abort", off);
    return off;
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} payload
   */
  tell(name, payload) {
    const listeners = this.#listeners.get(name);
    for (const listener of [...(listeners ?? [])]) {
      try {
        if (listeners?.has(listener)) listener(payload);
      } catch (error) {
        // A page's bug is reported, and must not stop other listeners or the connection.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
