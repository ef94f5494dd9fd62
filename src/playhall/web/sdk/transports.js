/** The two ways to carry Engine.IO 4 packets. */

/**
 * @typedef {{send(packet: string): void, close(): void}} Link
 * @typedef {(url: URL, receive: (packet: string) => void, lost: () => void) => Link} Transport
 */

const SEPARATOR = "\x1e";
const BATCH_CHARACTERS = 16_000;

/** @type {Transport} */
export function websocket(url, receive, lost) {
  const socket = new WebSocket(`${url.href.replace(/^http/, "ws")}?EIO=4&transport=websocket`);
  socket.onmessage = ({ data }) => receive(data);
  socket.onclose = lost;
  return {
    send: (packet) => socket.send(packet),
    close() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

/** @type {Transport} */
export function polling(url, receive, lost) {
  const stop = new AbortController();
  /** @type {string[]} */
  const unsent = [];
  let address = `${url.href}?EIO=4&transport=polling`;
  let opened = false;
  let posting = false;

  const fail = () => stop.signal.aborted || lost();

  /** @param {RequestInit} [init] */
  async function call(init) {
    const response = await fetch(address, { cache: "no-store", signal: stop.signal, ...init });
    if (!response.ok) throw new Error(response.statusText);
    return response.text();
  }

  async function poll() {
    while (!stop.signal.aborted) {
      const packets = (await call()).split(SEPARATOR);
      if (!opened) address += `&sid=${JSON.parse(packets[0].slice(1)).sid}`;
      opened = true;
      for (const packet of packets) {
        if (stop.signal.aborted) return;
        receive(packet);
      }
    }
  }

  // One POST at a time keeps the packets in order.
  async function post() {
    posting = true;
    while (unsent.length) {
      let body = unsent.shift() ?? "";
      while (unsent.length && body.length + unsent[0].length < BATCH_CHARACTERS) {
        body += SEPARATOR + unsent.shift();
      }
      await call({ method: "POST", body });
    }
    posting = false;
  }

  poll().catch(fail);
  return {
    send(packet) {
      unsent.push(packet);
      if (!posting) post().catch(fail);
    },
    close: () => stop.abort(),
  };
}
