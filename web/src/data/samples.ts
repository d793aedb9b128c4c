// The curves of series: their history by request, and from there on the live rows.

import { catalog, extent, feed, followSeries } from "../state/session.ts";
import { isFollowing, span } from "../state/viewport.ts";
import { type Curve, NO_CURVE } from "../widgets/curve.ts";
import type { Notices, Rows, Series, Window } from "../wire/index.ts";
import { Loader } from "./loader.ts";
import { SeriesBuffer } from "./series_buffer.ts";

// History must reach past the moment at which it is answered, where the live rows take over.
const LEAST_LIVE_MARGIN_NS = 2e9;
const SENSOR_PATIENCE_NS = 2e9;

/** For each request on its way, the live rows that came meanwhile. */
const overtaking = new Set<Notices["rows"][]>();

function patienceOf(series: number): number {
  const kind = catalog.sources.get(catalog.series.get(series)?.source ?? 0)?.kind;
  return kind === "counters" ? 0 : kind === "custom" ? Infinity : SENSOR_PATIENCE_NS;
}

function pour(rows: Rows, bufferOf: (series: number) => SeriesBuffer | null | undefined): void {
  for (const buckets of rows.sampleBuckets) bufferOf(buckets.series)?.addBuckets(buckets);
  for (const samples of rows.samples) {
    for (const [series, values] of samples.values) bufferOf(series)?.addSamples(samples, values);
  }
}

async function fetch(series: number[], window: Window): Promise<(key: number) => SeriesBuffer> {
  const meanwhile: Notices["rows"][] = [];
  overtaking.add(meanwhile);
  followSeries(series);
  try {
    const { rows, width, sequence } = await feed.ask("history", { ...window, series, tracks: [] });
    // Live rows can take over only from a history that reaches the present.
    const isOpen = isFollowing.peek() && extent().to < window.to;
    const range = { from: window.from, to: isOpen ? Infinity : window.to };
    const buffers = new Map(series.map((id) => [id, new SeriesBuffer(range, Math.max(1, width), patienceOf(id))]));
    for (const batch of [rows, ...meanwhile.filter((live) => live.sequence > sequence).map((live) => live.rows)]) {
      pour(batch, (id) => buffers.get(id));
    }
    return (id) => buffers.get(id) as SeriesBuffer;
  } finally {
    overtaking.delete(meanwhile);
  }
}

const margin = (length: number): number => Math.max(length / 2, isFollowing.peek() ? LEAST_LIVE_MARGIN_NS : 0);
const loader = new Loader({ fetch, margin, coverage: (buffer) => buffer.range });

export const curveOf = (series: Series | undefined, pixels: number): Curve =>
  (series && loader.read(series.id, pixels)?.curve) ?? NO_CURVE;

/** Keeps the buffers that follow the present from growing. */
function trim(): void {
  const now = extent().to;
  for (const id of catalog.series.keys()) {
    const buffer = loader.held(id);
    if (buffer?.range.to !== Infinity) continue;
    if (isFollowing.peek()) buffer.dropBefore(now - span.peek() - margin(span.peek()));
    else buffer.range = { from: buffer.range.from, to: now };
  }
}

feed.on("rows", (batch) => {
  for (const meanwhile of overtaking) meanwhile.push(batch);
  pour(batch.rows, (id) => loader.held(id));
});
setInterval(trim, 1000);
