// Lays the spans and events of a track out in lanes, as a flame chart has them.

import { colourOfName } from "../base/colours.ts";
import type { Catalog } from "../wire/catalog.ts";
import { type Events, type Rows, SPAN_KINDS, type SpanKind } from "../wire/types.ts";
import { formatPlace, shortKernelName } from "./names.ts";

export interface Slice {
  readonly from: number;
  to: number;
  /** The full name, which searches match. */
  readonly text: string;
  readonly label: string;
  readonly colour: string;
  /** How many spans it stands for, when they are too short to be drawn apart. Otherwise 0. */
  merged: number;
  /** The share of it that they cover. */
  readonly density: number;
  /** Of a span. */
  readonly name?: number;
  readonly kind?: SpanKind;
  readonly failed?: boolean;
  /** Of sampled frames. */
  readonly stack?: number;
}

/** Groups of lanes, from the top. A stream does one thing at a time, so its kernels, copies and sets share `work`. */
export const BANDS = ["marks", "range", "frame", "op", "other", "work", "call", "sync", "samples", "stacks"] as const;
export type Band = (typeof BANDS)[number];
/** In each lane the slices are in order of start. */
export type Lanes = Partial<Record<Band, Slice[][]>>;

const bandOf = (kind: SpanKind): Band => (kind === "kernel" || kind === "copy" || kind === "set" ? "work" : kind);
const WAITING_DENSITY = 0.1;

export function lanesOf(rows: Rows, tracks: readonly number[], catalog: Catalog): Lanes {
  const slices = new Map<Band, Slice[]>();
  const add = (
    kind: number,
    name: number,
    rest: Pick<Slice, "from" | "to" | "merged" | "density" | "failed">,
  ): void => {
    const [text, word] = [catalog.text(name), SPAN_KINDS[kind] ?? "other"];
    const band = slices.get(bandOf(word)) ?? [];
    band.push({
      ...rest,
      name,
      kind: word,
      text,
      label: word === "kernel" ? shortKernelName(text) : text,
      colour: colourOfName(text),
    });
    slices.set(bandOf(word), band);
  };
  const isWanted = ({ track }: { track: number }): boolean => tracks.includes(track);

  for (const { start, duration, kind, name, status } of rows.spans.filter(isWanted)) {
    start.forEach((from, row) => {
      const to = from + (duration[row] as number);
      add(kind[row] as number, name[row] as number, { from, to, merged: 0, density: 1, failed: status[row] !== 0 });
    });
  }
  for (const { start, width, kind, name, count, covered } of rows.spanBuckets.filter(isWanted)) {
    start.forEach((from, row) => {
      const density = (covered[row] as number) / width;
      add(kind, name[row] as number, { from, to: from + width, merged: Math.max(1, count[row] as number), density });
    });
  }

  const lanes: Lanes = {};
  for (const [band, all] of slices) {
    all.sort((a, b) => a.from - b.from || b.to - a.to);
    lanes[band] = band === "work" ? serial(all) : nested(all);
  }
  for (const events of rows.events.filter(isWanted)) Object.assign(lanes, eventLanes(events, catalog));
  return lanes;
}

/** Work that overlaps other work by more than a little, as in a graph, goes to the first lane with room. */
function serial(slices: readonly Slice[]): Slice[][] {
  const lanes: Slice[][] = [[]];
  const ends = [-Infinity];
  for (const slice of slices) {
    const middle = (slice.from + slice.to) / 2;
    const free = slice.merged ? 0 : ends.findIndex((end) => end <= middle);
    const depth = free < 0 ? lanes.push([]) - 1 : free;
    lanes[depth]?.push(slice);
    if (!slice.merged) ends[depth] = slice.to;
  }
  return lanes;
}

function nested(slices: readonly Slice[]): Slice[][] {
  const lanes: Slice[][] = [];
  const open: number[] = [];
  for (const slice of slices) {
    // A bucket's edges are not its spans', so it is inside only what lasts through it.
    const inside = slice.merged ? slice.to - 1 : slice.from;
    let depth = open.length;
    while (depth > 0 && (open[depth - 1] as number) <= inside) depth--;
    lanes[depth] ??= [];
    lanes[depth]?.push(slice);
    if (!slice.merged) open.splice(depth, open.length, slice.to);
  }
  return lanes;
}

function eventLanes(events: Events, catalog: Catalog): Lanes {
  const marks: Slice[] = [];
  const samples: { at: number; stack: number; state: string }[] = [];
  events.start.forEach((at, row) => {
    const text = catalog.text(events.name[row] as number);
    const stack = events.stack[row] as number;
    if (stack && /^(running$|waiting)/.test(text)) samples.push({ at, stack, state: text });
    else marks.push({ from: at, to: at, text, label: text, colour: colourOfName(text), merged: 0, density: 1, stack });
  });
  if (samples.length === 0) return marks.length > 0 ? { marks: [marks] } : {};

  // A sample stands for the time until the next, unless sampling stopped.
  const steps = samples.slice(1).map(({ at }, row) => at - (samples[row]?.at ?? at));
  const usual = [...steps].sort((a, b) => a - b)[steps.length >> 1] ?? 0;
  const [innermost, stacks]: [Slice[], Slice[][]] = [[], []];
  samples.forEach(({ at, stack, state }, row) => {
    const step = steps[row] ?? usual;
    const frames = catalog.frames(stack).reverse();
    const density = state === "running" ? 1 : WAITING_DENSITY;
    const extend = (lane: Slice[], name: string, label: string, mayJoin: boolean): boolean => {
      const [last, to] = [lane.at(-1), at + (step <= 5 * usual ? step : usual)];
      const joins = mayJoin && last?.to === at && last.label === label && last.density === density;
      if (joins) last.to = to;
      else lane.push({ from: at, to, text: name, label, colour: colourOfName(name), merged: 0, density, stack });
      return joins;
    };
    const leaf = frames.at(-1);
    if (leaf)
      extend(innermost, leaf.function, `${leaf.function} ${density < 1 ? `(${state})` : formatPlace(leaf)}`, true);
    let isSameCaller = true;
    frames.forEach((frame, depth) => {
      stacks[depth] ??= [];
      isSameCaller = extend(stacks[depth], frame.function, frame.function, isSameCaller);
    });
  });
  return { samples: [innermost], stacks, ...(marks.length > 0 && { marks: [marks] }) };
}
