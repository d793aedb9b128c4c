// The one time axis of all views. Times are nanoseconds from the recording's origin.

import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { animate } from "../base/frames.ts";
import { clamp, lengthOf, type Range } from "../base/scale.ts";
import { beat, ending, extent, isLive } from "./session.ts";

const SHORTEST_SPAN = 100;
const SHORTEST_FOLLOWED_SPAN = 0.5e9;
export const USUAL_FOLLOWED_SPAN = 10e9;
const DAY = 86_400e9;

const end = signal(USUAL_FOLLOWED_SPAN);
export const span = signal(USUAL_FOLLOWED_SPAN);
export const view = computed((): Range => ({ from: end.value - span.value, to: end.value }));

const wantsToFollow = signal(false);
export const isFollowing = computed(() => wantsToFollow.value && isLive.value);
/** While the pointer reads a chart, the present waits. */
export const isHovered = signal(false);
/** The time under the pointer. */
export const cursor = signal<number | null>(null);

const snappedViews = new Map<number, ReadonlySignal<Range>>();

/** The view for a picture of this width. It follows in whole pixels, so that peaks do not shimmer as they pass. */
export function viewAt(pixels: number): Range {
  let snapped = snappedViews.get(pixels);
  if (!snapped) {
    const to = computed(() => {
      const step = span.value / pixels;
      return isFollowing.value ? Math.floor(end.value / step) * step : end.value;
    });
    snapped = computed(() => ({ from: to.value - span.value, to: to.value }));
    snappedViews.set(pixels, snapped);
  }
  return snapped.value;
}

function limitedSpan(length: number): number {
  return clamp(length, SHORTEST_SPAN, Math.max(lengthOf(extent()) * 1.2, isLive.peek() ? DAY : SHORTEST_SPAN));
}

export function show(range: Range): void {
  const whole = extent();
  const length = limitedSpan(lengthOf(range));
  // A tenth of the view may lie outside the run. A run that is shorter than that starts at the left.
  const [first, last] = [whole.from + length * 0.4, whole.to - length * 0.4];
  const middle = first > last ? whole.from + length / 2 : clamp((range.from + range.to) / 2, first, last);
  batch(() => {
    wantsToFollow.value = false;
    span.value = length;
    end.value = middle + length / 2;
    beat();
  });
}

/** Shows a range with `margin` times its length on each side. */
export function showAround(range: Range, margin: number): void {
  const room = lengthOf(range) * margin;
  show({ from: range.from - room, to: range.to + room });
}

export const showAll = (): void => showAround(extent(), 0.005);

export function follow(length = span.peek()): void {
  batch(() => {
    wantsToFollow.value = true;
    span.value = limitedSpan(length < SHORTEST_FOLLOWED_SPAN ? USUAL_FOLLOWED_SPAN : length);
    end.value = followedEnd();
  });
}

export function pause(): void {
  wantsToFollow.value = false;
}

/** A factor under 1 comes closer. The time `around` stays where it is, unless the view follows the present. */
export function zoom(factor: number, around = cursor.peek()): void {
  const length = limitedSpan(span.peek() * factor);
  if (isFollowing.peek() && length >= SHORTEST_FOLLOWED_SPAN) {
    follow(length);
    return;
  }
  const anchor = around ?? end.peek() - span.peek() / 2;
  const to = anchor + ((end.peek() - anchor) * length) / span.peek();
  show({ from: to - length, to });
}

/** By a share of the view, to later times. */
export function pan(share: number): void {
  const [before, distance] = [view.peek(), share * span.peek()];
  batch(() => {
    show({ from: before.from + distance, to: before.to + distance });
    carryCursor(end.peek() - before.to);
  });
}

function carryCursor(distance: number): void {
  const at = cursor.peek();
  if (at !== null) cursor.value = at + distance;
}

// A young run fills the view from the left, as a trace does on an oscilloscope.
const followedEnd = (): number => Math.max(extent().to, extent().from + span.peek());

function keepUp(): void {
  const to = followedEnd();
  batch(() => {
    carryCursor(to - end.peek());
    end.value = to;
  });
}

effect(() => animate(isFollowing.value && !isHovered.value ? keepUp : null));
// A run that ends before it has filled the view is shown whole.
effect(() => {
  if (ending.value && wantsToFollow.peek() && lengthOf(extent()) < span.peek()) untracked(showAll);
});
