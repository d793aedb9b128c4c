import type { Feed } from "./feed";
import { SnapshotFeed } from "./snapshot_feed";
import { SocketFeed } from "./socket_feed";

export { Catalog, type Frame } from "./catalog";
export { Feed, FeedError } from "./feed";
export * from "./types";

/**
 * The feed of this page. `recording` is 1 for the second of two. The address is relative to the page, so that it works
 * behind a proxy's prefix.
 */
export function openFeed(recording = 0): Feed {
  const snapshot = document.getElementById("warpglass-snapshot")?.textContent;
  if (snapshot) return new SnapshotFeed(snapshot);
  const address = new URL("ws", location.href);
  address.searchParams.set("recording", String(recording));
  return new SocketFeed(address);
}
