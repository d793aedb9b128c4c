import { effect, type Signal, signal } from "@preact/signals";
import { clamp, lengthOf, type Range } from "../base/scale.ts";
import { beat, complain, ending, extent, feed, isLive, pulse, session } from "../state/session.ts";
import { isFollowing, viewAt } from "../state/viewport.ts";
import type { Window } from "../wire/index.ts";

const MOST_PIXELS = 8192;
const MOST_KEYS = 500;
// Rows may come this long after their time.
const LATENESS_NS = 3e9;

interface Options<Data> {
  /** Gives a function from each key to its data. */
  readonly fetch: (keys: number[], window: Window) => Promise<(key: number) => Data>;
  /** How much is loaded on each side of the view, so that panning finds it there. */
  readonly margin: (length: number) => number;
  /** How often to ask again about the present. Without it, the data keeps itself up to date. */
  readonly refreshMs?: number;
  /** For data that keeps itself up to date: what it covers by now. */
  readonly coverage?: (data: Data) => Range;
  /** In place of the view. */
  readonly range?: () => Range;
}

interface Entry<Data> {
  readonly data: Signal<Data | null>;
  loaded: { readonly range: Range; readonly pixelNs: number; readonly now: number } | null;
}

/** Loads what pictures read, at their resolution. What nothing draws is never asked for. */
export class Loader<Data> {
  private readonly entries = new Map<number, Entry<Data>>();
  private readonly due = new Map<number, number>();
  private readonly generation = signal(0);
  private isBusy = false;

  constructor(private readonly options: Options<Data>) {
    effect(() => {
      void session.value;
      this.entries.clear();
    });
    effect(() => {
      void [session.value, ending.value];
      this.distrust();
    });
    feed.on("gap", () => this.distrust());
  }

  /** The best there is so far. Whoever calls this within an effect is run again when better has come. */
  read(key: number, pixels: number): Data | null {
    const entry = this.entries.get(key) ?? { data: signal(null), loaded: null };
    this.entries.set(key, entry);
    void [this.generation.value, isLive.value && pulse.value];
    if (!this.serves(entry, this.rangeAt(pixels), pixels)) {
      this.due.set(key, Math.max(pixels, this.due.get(key) ?? 0));
      void this.work();
    }
    return entry.data.value;
  }

  /** What is held for a key, with no wish for more. */
  held(key: number): Data | null {
    return this.entries.get(key)?.data.peek() ?? null;
  }

  /** What is held stays on screen until it has been loaded again. */
  distrust(): void {
    for (const entry of this.entries.values()) entry.loaded = null;
    this.generation.value = this.generation.peek() + 1;
  }

  private rangeAt(pixels: number): Range {
    return this.options.range?.() ?? viewAt(pixels);
  }

  private serves({ loaded, data }: Entry<Data>, wanted: Range, pixels: number): boolean {
    if (!loaded || loaded.pixelNs > (1.3 * lengthOf(wanted)) / pixels) return false;
    const held = data.peek();
    const range = (held && this.options.coverage?.(held)) ?? loaded.range;
    if (wanted.from < range.from || wanted.to > range.to) return false;
    // Data that was loaded for a far closer view would grow by every sample.
    if (isFollowing.peek() && loaded.pixelNs < lengthOf(wanted) / MOST_PIXELS) return false;
    const { refreshMs = Infinity } = this.options;
    const mayChange = isLive.peek() && wanted.to > loaded.now - LATENESS_NS;
    return !mayChange || extent().to - loaded.now < refreshMs * 1e6;
  }

  private async work(): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    // The other pictures of this frame add their keys first.
    await Promise.resolve();
    while (this.due.size > 0) {
      const started = performance.now();
      await this.loadDue();
      // A viewer that follows takes at most a quarter of the time of the thread that answers it.
      const restMs = Math.max(this.options.refreshMs ?? 0, 3 * (performance.now() - started));
      if (isFollowing.peek() && this.options.refreshMs) await new Promise((wake) => setTimeout(wake, restMs));
    }
    this.isBusy = false;
  }

  private async loadDue(): Promise<void> {
    const batch = [...this.due].slice(0, MOST_KEYS);
    for (const [key] of batch) this.due.delete(key);
    const stale = batch.flatMap(([key, pixels]) => {
      const entry = this.entries.get(key);
      return entry && !this.serves(entry, this.rangeAt(pixels), pixels) ? [{ key, pixels, entry }] : [];
    });
    if (stale.length === 0) return;

    // Pictures of different widths see slightly different views.
    const views = stale.map(({ pixels }) => this.rangeAt(pixels));
    const length = Math.max(1, ...views.map(lengthOf));
    const margin = this.options.margin(length);
    const from = Math.floor(Math.min(...views.map((view) => view.from)) - margin);
    const to = Math.max(from + 1, Math.ceil(Math.max(...views.map((view) => view.to)) + margin));
    const pixelNs = length / Math.max(...stale.map(({ pixels }) => pixels));
    const window = { from, to, pixels: clamp(Math.ceil((to - from) / pixelNs), 1, MOST_PIXELS) };
    const [now, generation] = [extent().to, this.generation.peek()];

    const keys = stale.map(({ key }) => key);
    const dataOf = await this.options.fetch(keys, window).catch(complain);
    for (const { key, entry } of stale) {
      // A failure counts as an answer too, or it would be asked for again at once.
      if (generation === this.generation.peek()) entry.loaded = { range: window, pixelNs, now };
      if (dataOf) entry.data.value = dataOf(key);
    }
    if (dataOf && !isFollowing.peek()) beat();
  }
}
