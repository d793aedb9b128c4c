import { lengthOf, type Range } from "../base/scale.ts";
import { formatInstant, timeStep, timeTicks } from "../base/time_labels.ts";
import { selection } from "../state/focus.ts";
import { type Axis, type Box, xIn } from "../widgets/axes.ts";
import type { Paper } from "../widgets/canvas.tsx";

/** How many labels fit. They grow longer as the view comes closer. */
export const mostTicks = (range: Range, pixels: number): number =>
  pixels / (30 + 6.5 * formatInstant(range.to, lengthOf(range) / 10).length);

export const formatTimeIn = (range: Range, time: number): string => formatInstant(time, lengthOf(range) / 1000);

export function timeAxis(range: Range): Axis {
  return {
    ...range,
    format: (time) => formatTimeIn(range, time),
    ticks(pixels) {
      const most = mostTicks(range, pixels);
      return timeTicks(range, most).map((value) => ({
        value,
        label: formatInstant(value, timeStep(range, most), range.to),
      }));
    },
  };
}

export function drawSelection({ pen, theme }: Paper, box: Box, x: Range): void {
  const range = selection.value;
  if (!range || range.to < x.from || range.from > x.to) return;
  const [left, right] = [xIn(box, x, Math.max(range.from, x.from)), xIn(box, x, Math.min(range.to, x.to))];
  pen.fillStyle = theme.accent;
  pen.globalAlpha = 0.14;
  pen.fillRect(left, box.top, right - left, box.height);
  pen.globalAlpha = 1;
  if (range.from >= x.from) pen.fillRect(Math.round(left), box.top, 1, box.height);
  if (range.to <= x.to) pen.fillRect(Math.round(right), box.top, 1, box.height);
}
