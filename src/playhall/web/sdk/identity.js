/**
 * Which player a tab is.
 *
 * A tab keeps its token over a refresh. A new tab takes a token that the browser remembers and no
 * open tab holds, or else none: so a player comes back tomorrow, and two tabs are two players.
 */

const RENEW_MS = 20_000;
// Frees the token of a tab that crashed. A background tab renews only once a minute.
const HOLD_MS = 150_000;
const REMEMBERED = 8;

/** @typedef {{token: string, heldUntil: number}} Entry */

export class Identity {
  /** @type {string | null} */
  token = null;
  #key;

  /**
   * @param {string} key names the server
   * @param {AbortSignal} signal frees the token for other tabs
   */
  constructor(key, signal) {
    this.#key = key;
    ifStorable(() => {
      const free = this.#entries().find((entry) => entry.heldUntil < Date.now());
      this.token = sessionStorage.getItem(key) ?? free?.token ?? null;
    });
    this.#hold(HOLD_MS);
    const renewal = setInterval(() => this.#hold(HOLD_MS), RENEW_MS);
    globalThis.addEventListener?.("pagehide", () => this.#hold(-1), { signal });
    globalThis.addEventListener?.("pageshow", () => this.#hold(HOLD_MS), { signal });
    signal.addEventListener("abort", () => {
      clearInterval(renewal);
      this.#hold(-1);
    });
  }

  /**
   * @param {string} token
   * @param {boolean} foremost whether a new tab should prefer it to those remembered before
   */
  keep(token, foremost) {
    this.token = token;
    ifStorable(() => {
      sessionStorage.setItem(this.#key, token);
      const entries = this.#entries();
      if (entries.some((entry) => entry.token === token)) return;
      entries.splice(REMEMBERED - 1);
      this.#store(entries.toSpliced(foremost ? 0 : entries.length, 0, { token, heldUntil: 0 }));
    });
    this.#hold(HOLD_MS);
  }

  /** Drops a token that no longer works, for every tab. */
  forget() {
    ifStorable(() => this.#store(this.#entries().filter((entry) => entry.token !== this.token)));
    this.disown();
  }

  /** Leaves the token to the tab that took it over. */
  disown() {
    this.token = null;
    ifStorable(() => sessionStorage.removeItem(this.#key));
  }

  /** @param {number} ms */
  #hold(ms) {
    ifStorable(() => {
      const entries = this.#entries();
      const own = entries.find((entry) => entry.token === this.token);
      if (!own) return;
      own.heldUntil = Date.now() + ms;
      this.#store(entries);
    });
  }

  /** @returns {Entry[]} */
  #entries() {
    return JSON.parse(localStorage.getItem(this.#key) ?? "[]");
  }

  /** @param {Entry[]} entries */
  #store(entries) {
    localStorage.setItem(this.#key, JSON.stringify(entries));
  }
}

/** @param {() => void} use */
function ifStorable(use) {
  try {
    use();
  } catch {
    // Where storage is blocked or full, the player lasts as long as the page.
  }
}
