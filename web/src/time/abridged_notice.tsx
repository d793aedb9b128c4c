import type { JSX } from "preact";
import { formatDuration, unbroken } from "../base/format.ts";
import { lengthOf, type Range } from "../base/scale.ts";
import { extent, feed } from "../state/session.ts";
import { show, view } from "../state/viewport.ts";

/** With fewer buckets than this in the view, they can be told apart. */
const FEWEST_UNNOTICED_BUCKETS = 500;

/** Says when the view of an HTML report is closer than what the file holds of that time. */
export function AbridgedNotice(): JSX.Element | null {
  if (!feed.abridgement) return null;
  const [{ whole, width }, shown] = [feed.abridgement, view.value];
  const [from, to] = [Math.max(shown.from, extent().from), Math.min(shown.to, extent().to)];
  const isKept = whole.some((stretch) => stretch.from <= from && to <= stretch.to);
  if (isKept || lengthOf(shown) > FEWEST_UNNOTICED_BUCKETS * width) return null;

  const length = lengthOf(shown);
  const within = (stretch: Range): number => Math.max(stretch.from, Math.min(shown.from, stretch.to - length));
  const [nearest] = whole.map(within).sort((a, b) => Math.abs(a - shown.from) - Math.abs(b - shown.from));
  return (
    <div class="banner warning" role="status">
      <b>Only a summary of this time is in the file, in steps of {unbroken(formatDuration(width))}.</b>
      <span class="grow">
        <code>warpglass serve</code> shows all of the recording.
      </span>
      {nearest !== undefined && (
        <button type="button" onClick={() => show({ from: nearest, to: nearest + length })}>
          Go to a part that is kept
        </button>
      )}
    </div>
  );
}
