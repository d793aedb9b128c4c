import { untracked } from "@preact/signals";
import { lengthOf, lowerBound } from "../base/scale.ts";
import { extent, pulse } from "../state/session.ts";
import { cursor, isFollowing, view } from "../state/viewport.ts";
import { Columns, type Curve, valueOn } from "../widgets/curve.ts";

const RECENT_NS = 0.25e9;
const STALE_NS = 5e9;

/** What `readout` gives at this moment. */
export const readoutMeaning = (): string =>
  cursor.value !== null ? "at the cursor" : isFollowing.value ? "now" : "mean of the view";

/**
 * The one number to write beside a curve: its value at the cursor, else its present value, else its mean over the view.
 * A component that calls it is rendered at the pace of text, and not for each frame.
 */
export function readout(read: () => Curve): number {
  void pulse.value;
  const [at, isPresent] = [cursor.value, isFollowing.value];
  const curve = untracked(read);
  if (at !== null) return valueOn(curve, at);
  if (!isPresent) return new Columns(curve, view.peek(), 1).mean[0] as number;
  const end = curve.end?.[curve.end.length - 1] ?? Number.NaN;
  if (!(extent().to - end < Math.max(STALE_NS, lengthOf(view.peek()) / 100))) return Number.NaN;
  // A thousand samples a second are steadied by a mean, so that the digits can be read.
  return new Columns(curve, { from: end - RECENT_NS, to: end + 1 }, 1).mean[0] as number;
}

/** For what is logged now and then, or hardly changes: the last value up to the cursor, or to the view's end. */
export function lastReadout(read: () => Curve): number {
  void pulse.value;
  const at = cursor.value ?? (isFollowing.value ? Infinity : view.peek().to);
  const curve = untracked(read);
  return (curve.last ?? curve.y)[lowerBound(curve.x, at) - 1] ?? Number.NaN;
}
