// What happened on tracks and devices within the view.

import { effect } from "@preact/signals";
import { catalog, debug, extent, feed, isLive, pulse, verdict } from "../state/session.ts";
import type { Fault, Idle } from "../wire/index.ts";
import { type Lanes, lanesOf } from "./lanes.ts";
import { Loader } from "./loader.ts";

const margin = (length: number): number => length / 2;

export const trackLanes = new Loader<Lanes>({
  fetch: async (tracks, window) => {
    const { rows, width } = await feed.ask("history", { ...window, tracks, series: [] });
    return (track) => lanesOf(rows, [track], catalog, width);
  },
  margin,
  refreshMs: 60,
});

export const idleStretches = new Loader<readonly Idle[]>({
  fetch: async (_, window) => {
    const { rows } = await feed.ask("idle", window);
    return (device) => rows.idle.filter((idle) => idle.device === device);
  },
  margin,
});
// The causes of idleness come from the analysis.
effect(() => {
  if (verdict.value) idleStretches.distrust();
});

export function wholeRun() {
  void (isLive.value && pulse.value);
  return extent();
}

export const faults = new Loader<readonly Fault[]>({
  fetch: async (_, { from, to }) => {
    const answer = await feed.ask("faults", { from, to });
    return () => answer.faults;
  },
  range: wholeRun,
  margin,
  refreshMs: 3000,
});

const HELD_RANGE = "held by warpglass";
const MOST_HOLDS = 1000;

const pastHolds = new Loader<ReadonlySet<number>>({
  fetch: async () => {
    const { spans } = await feed.ask("search", { text: HELD_RANGE, backward: true, limit: MOST_HOLDS });
    return () => new Set(spans.map(({ start_ns }) => start_ns));
  },
  range: wholeRun,
  margin,
  refreshMs: 1000,
});

/** Whether a program was stopped by a breakpoint, or from Control, at just this time. */
export const isStartOfHold = (time: number): boolean =>
  debug.value?.holds.some(({ time_ns }) => time_ns === time) || (pastHolds.read(0, 1)?.has(time) ?? false);
