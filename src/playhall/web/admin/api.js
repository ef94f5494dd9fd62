/** The admin API. The secret lasts as long as the tab, and travels only in a header. */

import * as site from "../site/api.js";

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
  try {
    // A header cannot carry other letters, and no secret has them.
    return await site.call(`admin/api/${path}`, secret.get()?.replace(/[^ -~]/g, "?"), body);
  } catch (/** @type {any} */ error) {
    if (error.cause?.status !== 401) throw error;
    secret.forget();
    throw new SignedOut(error.message);
  }
}
