import { Feed, FeedError } from "./feed.ts";
import { decodeSnapshot, type Message, noRows } from "./frames.ts";
import { addRows, Layers, touching } from "./snapshot_rows.ts";
import { SnapshotSpans } from "./snapshot_spans.ts";
import type { CatalogUpdate, Hello, Range, Requests, Rows, Subscription, Verdict } from "./types.ts";

type Answerers = { readonly [Type in keyof Requests]?: (ask: Requests[Type]["ask"]) => Requests[Type]["answer"] };

async function unpacked(base64: string): Promise<Uint8Array> {
  const packed = Uint8Array.from(atob(base64.trim()), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A feed from the snapshot that `report --html` puts into the page. */
export class SnapshotFeed extends Feed {
  private readonly timeline = new Layers();
  private readonly idle = new Layers();
  /** Of the whole recording, by the type of their request. */
  private readonly answers = new Map<unknown, Message>();
  private verdict: Verdict | null = null;
  private spans: SnapshotSpans | null = null;
  private readonly loaded: Promise<void>;

  private readonly answerers: Answerers = {
    history: (ask) => ({ ...this.timeline.cut(ask, ask.pixels, ask), sequence: 0 }),
    idle: (ask) => this.idle.cut(ask, ask.pixels, {}),
    span: (ask) => this.knownSpans().details(ask),
    search: (ask) => this.knownSpans().search(ask),
    memory: () => this.stored("memory"),
    transfers: () => this.stored("transfers"),
    faults: (ask) => ({
      faults: this.stored("faults").faults.filter(({ time_ns }) => touching(ask)(time_ns, time_ns)),
    }),
    stacks: (ask) => this.countStacks(ask),
    report: (ask) => {
      if (!this.verdict || !this.isWhole(ask)) throw needsServer();
      return { report: this.verdict.report };
    },
  };

  constructor(base64: string) {
    super();
    this.loaded = unpacked(base64)
      .then((bytes) => this.load(decodeSnapshot(bytes)))
      .catch(() => this.become({ state: "refused", why: "The recording in this file is damaged or cut short." }));
  }

  async ask<Type extends keyof Requests>(type: Type, ask: Requests[Type]["ask"]): Promise<Requests[Type]["answer"]> {
    await this.loaded;
    const answer: Answerers[Type] = this.answerers[type];
    if (!answer || !this.hello) throw needsServer();
    return answer(ask);
  }

  subscribe({ channels }: Subscription): void {
    void this.loaded.then(() => this.verdict && channels.includes("profiler") && this.tell("verdict", this.verdict));
  }

  close(): void {
    this.become({ state: "closed" });
  }

  private load(messages: readonly Message[]): void {
    let range: Range = { from: 0, to: 0 };
    for (const message of messages) {
      if (message.type === "hello") this.hello = message as unknown as Hello;
      else if (message.type === "catalog") this.catalog.apply(message as CatalogUpdate);
      else if (message.type === "verdict") this.verdict = message as unknown as Verdict;
      else if (message.type === "detail") range = message as unknown as Range;
      else if (!message.rows) this.answers.set(message.id, message);
      else {
        const layers = String(message.id).startsWith("idle") ? this.idle : this.timeline;
        if (String(message.id).endsWith("detail")) layers.details.push({ range, rows: message.rows as Rows });
        else Object.assign(layers, { overview: message.rows, width: message.width });
      }
    }
    if (!this.hello) throw new Error("there is no hello");
    const whole = this.timeline.details.map((detail) => detail.range);
    if (!whole.some((stretch) => this.isWhole(stretch))) this.abridgement = { whole, width: this.timeline.width };
    this.become({ state: "open" });
    this.tell("hello", this.hello);
    this.tell("catalog", messages.find(({ type }) => type === "catalog") as CatalogUpdate);
  }

  private stored<Type extends keyof Requests>(type: Type): Requests[Type]["answer"] {
    return this.answers.get(type) as unknown as Requests[Type]["answer"];
  }

  private isWhole({ from, to }: Range): boolean {
    return this.hello !== null && from <= this.hello.extent.from && to >= this.hello.extent.to;
  }

  private knownSpans(): SnapshotSpans {
    if (!this.spans) {
      const detailed = this.timeline.details.map(({ range }) => touching(range));
      const elsewhere = noRows();
      addRows(elsewhere, this.timeline.overview, {}, (start, end) => !detailed.some((holds) => holds(start, end)));
      this.spans = new SnapshotSpans([elsewhere, ...this.timeline.details.map(({ rows }) => rows)], this.catalog);
    }
    return this.spans;
  }

  private countStacks(ask: Requests["stacks"]["ask"]): Requests["stacks"]["answer"] {
    if (this.isWhole(ask) && !ask.tracks) return this.stored("stacks");
    const counts = new Map<number, { stack: number; running: number; waiting: number }>();
    for (const block of this.timeline.cut(ask, ask.to - ask.from, { tracks: ask.tracks, series: [] }).rows.events) {
      block.stack.forEach((stack, row) => {
        const state = this.catalog.text(block.name[row] ?? 0).split(" ")[0];
        if (!stack || (state !== "running" && state !== "waiting")) return;
        const count = counts.get(stack) ?? { stack, running: 0, waiting: 0 };
        count[state] += block.count[row] ?? 1;
        counts.set(stack, count);
      });
    }
    return { stacks: [...counts.values()] };
  }
}

function needsServer(): FeedError {
  return new FeedError("failed", "This needs the recording itself: open it with warpglass serve.");
}
