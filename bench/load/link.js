// A WebSocket client cut down to raw frames, so that the load costs less than what it measures.

import net from "node:net";

export const TEXT = 1;
export const BINARY = 2;
const CLOSE = 8;
const PING = 9;
const PONG = 10;
// Not zeros, which some servers would notice and not unmask.
const MASK = Buffer.from([0x37, 0xfa, 0x21, 0x3d]);
const incoming = Buffer.allocUnsafe(1 << 18);

/** Over all links: WebSocket bytes received, frame headers included, and reads plus writes. */
export const traffic = { bytes: 0, calls: 0 };

export class Link {
  #socket;
  #rest = null;
  #upgraded = false;
  #closing = false;

  /** `receive(buffer, start, end)` gets each message. The buffer is reused once it returns. */
  constructor(port, path, receive) {
    this.receive = receive;
    this.#socket = net.connect({
      host: "127.0.0.1",
      port,
      noDelay: true,
      onread: { buffer: incoming, callback: (size) => this.#read(size) },
    });
    this.#socket.on("close", () => {
      if (!this.#closing) throw new Error("The server closed a connection.");
    });
    this.#socket.write(
      `GET ${path} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nConnection: Upgrade\r\n` +
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
        "Sec-WebSocket-Key: cGxheWhhbGwtYmVuY2gtMQ==\r\n\r\n",
    );
  }

  /** Sends ASCII text or a Buffer, of under 64 KiB. */
  send(opcode, payload) {
    const size = payload.length;
    const head = size < 126 ? 6 : 8;
    const frame = Buffer.allocUnsafe(head + size);
    frame[0] = 0x80 | opcode;
    frame[1] = 0x80 | Math.min(size, 126);
    if (size >= 126) frame.writeUInt16BE(size, 2);
    for (let i = 0; i < 4; i++) frame[head - 4 + i] = MASK[i];
    if (opcode === TEXT) {
      for (let i = 0; i < size; i++) frame[head + i] = payload.charCodeAt(i) ^ MASK[i & 3];
    } else {
      for (let i = 0; i < size; i++) frame[head + i] = payload[i] ^ MASK[i & 3];
    }
    traffic.calls++;
    this.#socket.write(frame);
  }

  close() {
    this.#closing = true;
    this.#socket.destroy();
  }

  #read(size) {
    traffic.calls++;
    let data = incoming;
    let at = 0;
    if (this.#rest) {
      data = Buffer.concat([this.#rest, incoming.subarray(0, size)]);
      size = data.length;
    }
    if (!this.#upgraded) at = this.#readUpgrade(data.subarray(0, size));
    while (this.#upgraded && at + 2 <= size) {
      let length = data[at + 1];
      const start = at + (length < 126 ? 2 : length === 126 ? 4 : 10);
      if (start > size) break;
      if (length >= 126)
        length = length === 126 ? data.readUInt16BE(at + 2) : data.readUInt32BE(at + 6);
      const end = start + length;
      if (end > size) break;
      traffic.bytes += end - at;
      const opcode = data[at] & 0x0f;
      if (opcode === PING) this.send(PONG, data.subarray(start, end));
      else if (opcode === CLOSE)
        throw new Error(`The server closed a WebSocket: ${data.subarray(start + 2, end)}`);
      else this.receive(data, start, end, opcode);
      at = end;
    }
    this.#rest = at < size ? Buffer.from(data.subarray(at, size)) : null;
  }

  #readUpgrade(data) {
    const end = data.indexOf("\r\n\r\n");
    if (end < 0) return 0;
    if (data.toString("latin1", 9, 12) !== "101") throw new Error(`No upgrade: ${data}`);
    this.#upgraded = true;
    return end + 4;
  }
}
