// What happened on tracks and devices within the view.

import { effect } from "@preact/signals";
import { catalog, extent, feed, isLive, pulse, verdict } from "../state/session.ts";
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
