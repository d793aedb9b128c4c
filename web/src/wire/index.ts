import type { Feed } from "./feed.ts";
import { SnapshotFeed } from "./snapshot_feed.ts";
import { type Dialer, SocketFeed } from "./socket_feed.ts";
import { PROTOCOL } from "./types.ts";

export { Catalog, type Frame } from "./catalog.ts";
export { Feed, FeedError } from "./feed.ts";
export * from "./types.ts";

const REFUSAL_PATIENCE_MS = 3000;

function dialerOf(address: URL): Dialer {
  return {
    open(onMessage, onClose) {
      const socket = new WebSocket(address.href.replace("http", "ws"), PROTOCOL);
      socket.binaryType = "arraybuffer";
      socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
        onMessage(typeof data === "string" ? data : new Uint8Array(data));
      socket.onclose = onClose;
      return socket;
    },
    // A browser keeps to itself why a handshake failed, so ask again in plain HTTP. With POST it sends the Origin too.
    async refusal() {
      try {
        const response = await fetch(address, { method: "POST", signal: AbortSignal.timeout(REFUSAL_PATIENCE_MS) });
        return response.status === 401 || response.status === 403 ? await response.text() : null;
      } catch {
        return null;
      }
    },
  };
}

/** 1 when the page's address asks for the second of two recordings. */
export const SHOWN_RECORDING = Number(new URLSearchParams(location.search).get("recording") === "1");

/**
 * The feed of this page. `recording` is 1 for the second of two. The address is relative to the page, so that it works
 * behind a proxy's prefix.
 */
export function openFeed(recording = SHOWN_RECORDING): Feed {
  const snapshot = document.getElementById("warpglass-snapshot")?.textContent;
  if (snapshot) return new SnapshotFeed(snapshot);
  const address = new URL("ws", location.href);
  address.searchParams.set("recording", String(recording));
  return new SocketFeed(dialerOf(address));
}
