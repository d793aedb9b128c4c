// Outlines the picked span, its launch and its work, and remembers where, for the arrows between them.

import { signal } from "@preact/signals";
import type { Range } from "../../base/scale.ts";
import type { Slice } from "../../data/lanes.ts";
import { picked, rangeOfSpan } from "../../state/focus.ts";
import { type Box, xIn } from "../../widgets/axes.ts";
import type { Paper } from "../../widgets/canvas.tsx";
import type { Span } from "../../wire/index.ts";

const places = new WeakMap<Span, { readonly canvas: Element; readonly y: number }>();
/** Changes when an outlined span may have moved on screen. */
export const layoutChanges = signal(0);

export function noteLayoutChange(): void {
  layoutChanges.value = layoutChanges.peek() + 1;
}

export function outlinePicked(
  { pen, theme }: Paper,
  box: Box,
  view: Range,
  lane: readonly Slice[],
  track: number,
): void {
  const details = picked.value;
  if (!details) return;
  for (const span of [details.span, details.launch, ...details.work]) {
    if (span?.track !== track) continue;
    const { from, to } = rangeOfSpan(span);
    const holds = (slice: Slice): boolean =>
      slice.merged
        ? slice.kind === span.kind && slice.from <= from && from < slice.to && to - from < slice.to - slice.from
        : slice.name === span.name && slice.from === from;
    if (!lane.some(holds)) continue;
    const left = Math.max(-3, xIn(box, view, from));
    pen.strokeStyle = theme.text;
    pen.lineWidth = 2;
    pen.strokeRect(left, box.top, Math.max(2, Math.min(box.width + 3, xIn(box, view, to)) - left), box.height);
    places.set(span, { canvas: pen.canvas, y: box.top + box.height / 2 });
    noteLayoutChange();
  }
}

/** The height on `overlay` at which a span is outlined, or else that of its row. */
export function outlinedAt(span: Span, overlay: Element): number | undefined {
  const place = places.get(span);
  const row = place?.canvas.isConnected ? place.canvas : document.querySelector(`[data-track="${span.track}"]`);
  if (!row) return undefined;
  const { top, height } = row.getBoundingClientRect();
  return top - overlay.getBoundingClientRect().top + (place?.y ?? height - 10);
}
