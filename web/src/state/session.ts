// What the server has said, as signals.

import { batch, computed, signal } from "@preact/signals";
import type { Range } from "../base/scale.ts";
import type { DebugRequest, DebugState } from "../debug_messages.ts";
import { type CatalogUpdate, FeedError, type Hello, type Json, openFeed } from "../wire/index.ts";
import type { Health, Report } from "./documents.ts";

export const feed = openFeed();
export const catalog = feed.catalog;

export const connection = signal(feed.connection);
export const hello = signal<Hello | null>(null);
export const verdict = signal<Report | null>(null);
export const health = signal<Health | null>(null);
export const debug = signal<DebugState | null>(null);
export const isCoarse = signal(false);
export const ending = signal<{ readonly recording: string | null } | null>(null);
/** The last request that failed, until the user dismisses it. */
export const trouble = signal<string | null>(null);

export const session = computed(() => hello.value?.session);
export const isLive = computed(() => (hello.value?.is_live ?? false) && ending.value === null);
/** Changes when a device, process, track, source, series or problem does. */
export const structure = signal(0);
/** Changes a few times a second while live, and when an answer comes: the pace of text, which people must read. */
export const pulse = signal(0);

const PULSE_MS = 250;
// The clock runs on between messages, but not through a silence.
const LONGEST_GUESS_MS = 1000;
const STRUCTURE: readonly (keyof CatalogUpdate)[] = ["devices", "processes", "tracks", "sources", "series", "problems"];

let known: Range = { from: 0, to: 0 };
let knownAtMs = 0;

/** From the first row to the last, or to the present. */
export function extent(): Range {
  const sinceMs = isLive.peek() ? Math.min(performance.now() - knownAtMs, LONGEST_GUESS_MS) : 0;
  return { from: known.from, to: Math.round(known.to + sinceMs * 1e6) };
}

function learn(range: Range): void {
  known = range;
  knownAtMs = performance.now();
}

export function beat(): void {
  pulse.value = pulse.peek() + 1;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function complain(error: unknown): void {
  // The header already tells of a lost connection.
  if (!(error instanceof FeedError && error.code === "disconnected")) trouble.value = messageOf(error);
}

export const command = (request: DebugRequest) => feed.ask("debug", { command: request as Json });

feed.on("connection", (state) => {
  connection.value = state;
});
feed.on("hello", (greeting) =>
  batch(() => {
    if (greeting.session !== session.peek()) verdict.value = health.value = debug.value = ending.value = null;
    learn(greeting.extent);
    hello.value = greeting;
    isCoarse.value = false;
    structure.value++;
  }),
);
feed.on("catalog", (update) => {
  if (STRUCTURE.some((table) => update[table]?.length)) structure.value++;
});
feed.on("rows", ({ now }) => {
  // A message that was late on its way must not turn the clock back.
  if (now > extent().to || performance.now() - knownAtMs > LONGEST_GUESS_MS / 2) learn({ from: known.from, to: now });
});
feed.on("pace", ({ pace }) => {
  isCoarse.value = pace === "coarse";
});
feed.on("verdict", ({ report }) => {
  verdict.value = report as unknown as Report;
});
feed.on("health", (notice) => {
  health.value = notice.health as unknown as Health;
});
feed.on("debug", ({ event }) => {
  debug.value = event as unknown as DebugState;
});
feed.on("error", ({ message }) => {
  trouble.value = message;
});
feed.on("ended", (notice) => {
  learn(notice.extent);
  ending.value = notice;
});

const followedSeries = new Set<number>();

/** Live rows come only for series that have been drawn. Spans come by request, for the tracks that are on screen. */
export function followSeries(series: readonly number[]): void {
  if (series.length > 0 && series.every((id) => followedSeries.has(id))) return;
  for (const id of series) followedSeries.add(id);
  feed.subscribe({ channels: ["telemetry", "profiler", "training", "debug"], tracks: [], series: [...followedSeries] });
}

followSeries([]);
setInterval(() => isLive.peek() && beat(), PULSE_MS);
