import { Request } from "zeromq";
import { SignalError } from "./error.ts";
import type { CurveKeys } from "./keys.ts";

// ZeroMQ's own thread answers these, however busy the service is.
const HEARTBEAT_MS = 2000;
const SILENCE_MS = 10_000;
const HANDSHAKE_MS = 5000;

/**
 * One socket, for one call at a time and for the life of one connection. The service cancels the work of a connection
 * that ends, so closing it is how a call is given up.
 */
export class Connection {
  private readonly socket: Request;
  private failure: SignalError | null = null;

  constructor(address: string, keys: CurveKeys | undefined) {
    this.socket = new Request({
      linger: 0,
      ipv6: address.includes("["),
      connectTimeout: HANDSHAKE_MS,
      handshakeInterval: HANDSHAKE_MS,
      heartbeatInterval: HEARTBEAT_MS,
      heartbeatTimeout: SILENCE_MS,
      ...keys,
    });
    void this.watch(address, keys !== undefined);
    try {
      this.socket.connect(address);
    } catch {
      this.close();
      throw new SignalError("invalid", `'${address}' is not an address; write tcp://HOST:PORT, or ipc:///PATH`);
    }
  }

  get isClosed(): boolean {
    return this.socket.closed;
  }

  async exchange(frames: readonly (string | Uint8Array)[], signal: AbortSignal): Promise<Uint8Array[]> {
    const close = (): void => this.close();
    signal.addEventListener("abort", close);
    try {
      signal.throwIfAborted();
      await this.socket.send([...frames]);
      return await this.socket.receive();
    } catch (error) {
      this.close();
      throw this.failure ?? error;
    } finally {
      signal.removeEventListener("abort", close);
    }
  }

  close(): void {
    if (!this.socket.closed) this.socket.close();
  }

  /** Ends the socket at its first trouble, which ZeroMQ would hide by connecting again. */
  private async watch(address: string, hasKeys: boolean): Promise<void> {
    const fail = (code: "unavailable" | "denied", what: string): void => {
      this.failure ??= new SignalError(code, `the signal service at ${address} ${what}`);
      this.close();
    };
    for await (const { type } of this.socket.events) {
      if (type === "connect:retry") fail("unavailable", "cannot be reached; `warpglass signal serve` starts it");
      if (type === "disconnect") fail("unavailable", "went away");
      if (type === "handshake:error:auth") fail("denied", "does not list this client's key among its --clients");
      if (type === "handshake:error:protocol") fail("denied", hasKeys ? "does not use these keys" : "needs keys");
      if (type === "handshake:error:other") {
        fail("unavailable", `did not finish the handshake, as when it ${hasKeys ? "has another key" : "needs keys"}`);
      }
    }
  }
}
