// Lays the spans and events of a track out in lanes, as a flame chart has them.

import { COPY_COLOUR, colourOfName } from "../base/colours.ts";
import type { Catalog } from "../wire/catalog.ts";
import { type Events, type Rows, SPAN_KINDS, type SpanKind } from "../wire/types.ts";
import { shortKernelName, tellingFrame } from "./names.ts";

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
const LONGEST_SAMPLE_STEPS = 5;

export function lanesOf(rows: Rows, tracks: readonly number[], catalog: Catalog, pixelNs: number): Lanes {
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
      colour: word === "copy" || word === "set" ? COPY_COLOUR : colourOfName(text),
    });
    slices.set(bandOf(word), band);
  };
  const isWanted = ({ track }: { track: number }): boolean => tracks.includes(track);

  for (const { start, duration, kind, name, status } of rows.spans.filter(isWanted)) {
    start.forEach((from, row) => {
      const to = from + (duration[row] as number);
      add(kind[row] as number, name[row] as number, {
        from,
        to,
        merged: 0,
        density: 1,
        failed: status[row] !== 0,
      });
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
    lanes[band] = band === "work" ? serial(all, pixelNs) : nested(all);
  }
  return { ...lanes, ...eventLanes(rows.events.filter(isWanted), catalog) };
}

/** Work that overlaps other work by more than a little, as in a graph, goes to the first lane with room. */
function serial(slices: readonly Slice[], pixelNs: number): Slice[][] {
  const lanes: Slice[][] = [[]];
  const ends = [-Infinity];
  for (const slice of slices) {
    const middle = (slice.from + slice.to) / 2;
    const isDust = slice.merged > 0 || slice.to - slice.from < 2 * pixelNs;
    const free = isDust ? 0 : ends.findIndex((end) => end <= middle);
    const depth = free < 0 ? lanes.push([]) - 1 : free;
    lanes[depth]?.push(slice);
    if (!isDust) ends[depth] = slice.to;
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

interface StackSample {
  readonly at: number;
  readonly stack: number;
  readonly state: string;
}

function eventLanes(events: readonly Events[], catalog: Catalog): Lanes {
  const marks: Slice[] = [];
  const samples: StackSample[] = [];
  for (const block of events) {
    block.start.forEach((at, row) => {
      const [text, stack] = [catalog.text(block.name[row] as number), block.stack[row] as number];
      if (stack && /^(running$|waiting)/.test(text)) samples.push({ at, stack, state: text });
      else
        marks.push({ from: at, to: at, text, label: text, colour: colourOfName(text), merged: 0, density: 1, stack });
    });
  }
  marks.sort((a, b) => a.from - b.from);
  samples.sort((a, b) => a.at - b.at);
  return { ...(marks.length > 0 && { marks: [marks] }), ...(samples.length > 0 && sampleLanes(samples, catalog)) };
}

/** Lengthens the lane's last slice where `slice` continues it, and tells whether it did. */
function extend(lane: Slice[], slice: Omit<Slice, "colour" | "merged">, mayJoin: boolean): boolean {
  const last = lane.at(-1);
  const joins = mayJoin && last?.to === slice.from && last.label === slice.label && last.density === slice.density;
  if (joins) last.to = slice.to;
  else lane.push({ ...slice, colour: colourOfName(slice.text), merged: 0 });
  return joins;
}

/** One lane with the user's innermost function, and the whole stacks as a flame chart. */
function sampleLanes(samples: readonly StackSample[], catalog: Catalog): Lanes {
  const steps = samples.slice(1).map(({ at }, row) => at - (samples[row]?.at ?? at));
  const usualStep = [...steps].sort((a, b) => a - b)[steps.length >> 1] ?? 0;
  const [summary, stacks]: [Slice[], Slice[][]] = [[], []];
  samples.forEach(({ at: from, stack, state }, row) => {
    // A sample stands for the time until the next, unless sampling stopped.
    const step = steps[row] ?? Infinity;
    const to = from + (step <= LONGEST_SAMPLE_STEPS * usualStep ? step : usualStep);
    const frames = catalog.frames(stack);
    const density = state === "running" ? 1 : WAITING_DENSITY;
    const own = tellingFrame(frames);
    if (!own) return;
    const label = state === "running" ? own.function : `${own.function} (${state})`;
    extend(summary, { from, to, stack, density, text: own.function, label }, true);
    let isSameCaller = true;
    frames.reverse().forEach(({ function: text }, depth) => {
      const slice = { from, to, stack, text, label: text, density: depth === frames.length - 1 ? density : 1 };
      stacks[depth] ??= [];
      isSameCaller = extend(stacks[depth], slice, isSameCaller);
    });
  });
  return { samples: [summary], stacks };
}
