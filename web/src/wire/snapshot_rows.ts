// Cuts a snapshot's rows down to what a request asks for.

import { type GrowingRows, noRows } from "./frames.ts";
import type { Column, Range, Rows } from "./types.ts";

type Block = { readonly start: Column; readonly duration?: Column; readonly width?: number };
export type Keep = (start: number, end: number) => boolean;

export function touching({ from, to }: Range): Keep {
  return (start, end) => start < to && (end > from || start >= from);
}

export function placesIn(block: Block, keep: Keep): number[] {
  const places: number[] = [];
  block.start.forEach((start, row) => {
    if (keep(start, start + (block.duration?.[row] ?? block.width ?? 0))) places.push(row);
  });
  return places;
}

function picked<Kind extends Block>(block: Kind, places: readonly number[]): Kind {
  const pick = (column: Column) => Float64Array.from(places, (row) => column[row] ?? Number.NaN);
  const cut = (part: unknown): unknown => {
    if (part instanceof Float64Array) return pick(part);
    if (part instanceof Map) return new Map([...part].map(([id, column]) => [id, pick(column)]));
    if (typeof part !== "object" || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, cut(inner)]));
  };
  return cut(block) as Kind;
}

// With the sample on either side, so that a line reaches the edges.
function withNeighbours(start: Column, places: readonly number[], range: Range): number[] {
  const next = places[0] ?? start.findIndex((time) => time >= range.from);
  const first = next < 0 ? start.length : next;
  return [first - 1, ...places, first + places.length].filter((row) => row >= 0 && row < start.length);
}

export interface Wanted {
  readonly tracks?: readonly number[] | undefined;
  readonly series?: readonly number[] | undefined;
}

/** `edges` asks for the samples just outside that range too. */
export function addRows(into: GrowingRows, rows: Rows, wanted: Wanted, keep: Keep, edges?: Range): void {
  const add = <Kind extends Block>(to: Kind[], blocks: readonly Kind[]) => {
    for (const block of blocks) {
      const places = placesIn(block, keep);
      if (places.length > 0) to.push(picked(block, places));
    }
  };
  const onTrack = ({ track }: { readonly track: number }) => wanted.tracks?.includes(track) ?? true;
  const isWanted = (series: number) => wanted.series?.includes(series) ?? true;
  add(into.spans, rows.spans.filter(onTrack));
  add(into.spanBuckets, rows.spanBuckets.filter(onTrack));
  add(into.events, rows.events.filter(onTrack));
  add(into.idle, rows.idle);
  add(
    into.sampleBuckets,
    rows.sampleBuckets.filter(({ series }) => isWanted(series)),
  );
  for (const block of rows.samples) {
    const values = new Map([...block.values].filter(([series]) => isWanted(series)));
    if (values.size === 0) continue;
    const places = placesIn(block, keep);
    const all = edges ? withNeighbours(block.start, places, edges) : places;
    if (all.length > 0) into.samples.push(picked({ ...block, values }, all));
  }
}

/** The rows of a whole recording at one width, and every row of some stretches of it. */
export class Layers {
  overview: Rows = noRows();
  width = 1;
  readonly details: { readonly range: Range; readonly rows: Rows }[] = [];

  cut(range: Range, pixels: number, wanted: Wanted): { rows: Rows; width: number } {
    const rows = noRows();
    const inRange = touching(range);
    const width = 2 ** Math.floor(Math.log2(Math.max((range.to - range.from) / pixels, 1)));
    const details = width >= this.width ? [] : this.details.filter((each) => inRange(each.range.from, each.range.to));
    const detailed = details.map((each) => touching(each.range));
    const elsewhere: Keep = (start, end) => inRange(start, end) && !detailed.some((holds) => holds(start, end));
    addRows(rows, this.overview, wanted, elsewhere, details.length === 0 ? range : undefined);
    for (const each of details) addRows(rows, each.rows, wanted, inRange, range);
    return { rows, width: details.length > 0 ? width : this.width };
  }
}
