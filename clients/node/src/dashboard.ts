// The page's own client of docs/protocol.md, over Node's sockets.

import { text } from "node:stream/consumers";
import { WebSocket } from "ws";
import { FeedError } from "../../../web/src/wire/feed.ts";
import { type Dialer, SocketFeed } from "../../../web/src/wire/socket_feed.ts";
import { type Hello, PROTOCOL } from "../../../web/src/wire/types.ts";
import { withDeadline } from "./deadline.ts";

export interface DashboardOptions {
  /** In place of the address's `?token=`. */
  readonly token?: string;
  /** 1 for the second of two recordings. */
  readonly recording?: number;
  /** The certificate of a private authority, in PEM. */
  readonly ca?: string;
  /** For the first connection: 10 s unless given. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal | undefined;
}

export type Dashboard = SocketFeed & { readonly hello: Hello };

class NodeDialer implements Dialer {
  /** Told why a socket failed. */
  onFailure: (error: FeedError) => void = () => {};
  private refused: string | null = null;

  constructor(
    private readonly address: URL,
    private readonly token: string | null,
    private readonly ca: string | undefined,
  ) {}

  open(onMessage: (data: string | Uint8Array) => void, onClose: () => void) {
    const headers = this.token === null ? {} : { authorization: `Bearer ${this.token}` };
    const socket = new WebSocket(this.address.href.replace("http", "ws"), PROTOCOL, { headers, ca: this.ca });
    const fail = (code: string, why: string) =>
      this.onFailure(new FeedError(code, `Cannot connect to warpglass at ${this.address.origin}: ${why}`));
    socket.on("message", (data: Buffer, isBinary) => onMessage(isBinary ? data : data.toString()));
    socket.on("unexpected-response", async (_, response) => {
      const body = (await text(response).catch(() => "")).trim();
      if (response.statusCode === 401 || response.statusCode === 403) this.refused = body || "it was refused";
      fail(this.refused ? "forbidden" : "disconnected", this.refused ?? `it answered HTTP ${response.statusCode}`);
      socket.terminate();
    });
    // The error of a name with several addresses has a code and no message.
    socket.on("error", (error: NodeJS.ErrnoException) => fail("disconnected", error.message || String(error.code)));
    socket.on("close", onClose);
    // A polite close would wait half a minute for a server that has gone silent.
    return { send: (message: string) => socket.send(message), close: () => socket.terminate() };
  }

  async refusal(): Promise<string | null> {
    return this.refused;
  }
}

/**
 * Connects to the address that `warpglass serve` or `run --serve` printed, and waits for `hello` and the catalog. The
 * first connection must succeed. From then on it reconnects by itself, until it is closed.
 */
export async function connectDashboard(address: string | URL, options: DashboardOptions = {}): Promise<Dashboard> {
  const page = new URL(address);
  if (!/^https?:$/.test(page.protocol)) throw new TypeError("A dashboard's address starts with http:// or https://");
  const route = new URL(`${page.origin}${page.pathname.replace(/\/?$/, "/ws")}?recording=${options.recording ?? 0}`);
  const dialer = new NodeDialer(route, options.token ?? page.searchParams.get("token"), options.ca);
  const { timeoutMs = 10_000 } = options;
  const late = () => new FeedError("disconnected", `warpglass at ${page.origin} did not answer in ${timeoutMs} ms`);

  return withDeadline(timeoutMs, late, [options.signal], async (signal) => {
    const feed = new SocketFeed(dialer);
    try {
      await new Promise((resolve, reject) => {
        dialer.onFailure = reject;
        signal.addEventListener("abort", () => reject(signal.reason));
        feed.on("catalog", resolve);
      });
    } catch (error) {
      feed.close();
      throw error;
    }
    return feed as Dashboard;
  });
}
