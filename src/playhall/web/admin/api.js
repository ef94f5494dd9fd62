/** The admin API. The secret lasts as long as the tab, and travels only in a header. */

const KEY = "playhall-admin";

export class SignedOut extends Error {}

export const secret = {
  get: () => sessionStorage.getItem(KEY),
  set: (/** @type {string} */ text) => sessionStorage.setItem(KEY, text),
  forget: () => sessionStorage.removeItem(KEY),
};

/**
 * @param {string} path
 * @param {object} [body] makes it a POST
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  // A header cannot carry other letters, and no secret has them.
  const headers = { Authorization: `Bearer ${secret.get()?.replace(/[^ -~]/g, "?")}` };
  const how = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`admin/api/${path}`, { headers, ...how }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => null);
  const message = refusal?.message ?? `The server answered with error ${response.status}.`;
  if (response.status !== 401) throw new Error(message);
  secret.forget();
  throw new SignedOut(message);
}
