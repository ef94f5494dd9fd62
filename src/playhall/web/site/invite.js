/** The ways to bring a friend: a code, a link and a QR code. */

import { h } from "playhall";
import { toast } from "./widgets.js";

/** @param {string} path `r/CODE` or `p/CODE` */
export function invitation(path) {
  const link = new URL(path, document.baseURI).href;
  const src = `qr.svg?link=${encodeURIComponent(link)}`;
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return h(
    "div",
    { class: "invitation" },
    h("img", { class: "qr", src, alt: "QR code of the link", width: 132, height: 132 }),
    h("p", { class: "code" }, h("small", "Code"), path.split("/")[1]),
    linkRow(path),
    local && h("small", { class: "muted" }, "This address works only on this computer."),
  );
}

/** @param {string} path */
export function linkRow(path) {
  const value = new URL(path, document.baseURI).href;

  // Over plain HTTP, as on a home network, there is no `navigator.clipboard`.
  /** @param {MouseEvent} event */
  function onclick({ currentTarget }) {
    /** @type {Element} */ (currentTarget).parentElement?.querySelector("input")?.select();
    toast(document.execCommand("copy") ? "Link copied." : "The link is selected: copy it.");
  }

  return h(
    "div",
    { class: "row link-row" },
    h("input", { class: "grow", value, readOnly: true, "aria-label": "Link" }),
    h("button", { type: "button", onclick }, "Copy"),
  );
}
