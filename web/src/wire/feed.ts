import { Catalog } from "./catalog.ts";
import type { Connection, Hello, Notices, Range, Requests, Subscription } from "./types.ts";

/** Why a request got no answer. `code` is one of docs/protocol.md's, or "disconnected". */
export class FeedError extends Error {
  override readonly name = "FeedError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** One recording, live or not, from a server or from within the page. */
export abstract class Feed {
  readonly catalog = new Catalog();
  hello: Hello | null = null;
  connection: Connection = { state: "connecting" };
  /** Of a snapshot that is too long to hold every row: the stretches where it does, and the width of its buckets. */
  abridgement: { readonly whole: readonly Range[]; readonly width: number } | null = null;
  private readonly listeners = new Map<keyof Notices, Set<(notice: never) => void>>();

  /** Waits while there is no connection, and is asked again after one that broke, unless it is a `debug` command. */
  abstract ask<Type extends keyof Requests>(type: Type, ask: Requests[Type]["ask"]): Promise<Requests[Type]["answer"]>;
  /** Replaces the subscription, which then outlasts reconnections. */
  abstract subscribe(subscription: Subscription): void;
  abstract close(): void;

  /** Gives the function that stops listening. */
  on<Type extends keyof Notices>(type: Type, listener: (notice: Notices[Type]) => void): () => void {
    const listeners = this.listeners.get(type) ?? new Set();
    this.listeners.set(type, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  protected tell<Type extends keyof Notices>(type: Type, notice: Notices[Type]): void {
    for (const listener of this.listeners.get(type) ?? []) listener(notice as never);
  }

  protected become(connection: Connection): void {
    this.connection = connection;
    this.tell("connection", connection);
  }
}
