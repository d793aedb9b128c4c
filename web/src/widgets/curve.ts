import { lengthOf, lowerBound, type Range } from "../base/scale.ts";
import { type Box, clipped, xIn, yIn } from "./axes.ts";
import type { Paper } from "./canvas.tsx";
import { paintColumns, type Stroke } from "./column_raster.ts";

/** Columns of one length, with `x` rising. A `y` of NaN is a gap. */
export interface Curve {
  readonly x: ArrayLike<number>;
  readonly y: ArrayLike<number>;
  /** Where each value stops holding. With it the curve is drawn as steps, and breaks where they do not meet. */
  readonly end?: ArrayLike<number>;
  /** Where `y` is the mean of many values: the last of them, and their extremes. */
  readonly last?: ArrayLike<number>;
  readonly low?: ArrayLike<number>;
  readonly high?: ArrayLike<number>;
}

export const NO_CURVE: Curve = { x: [], y: [] };

export type { Stroke };

/** A line needs the points on each side of the range too, to reach its edges. */
function indexesWithin({ x, end }: Curve, range: Range): [number, number] {
  const [first, last] = [lowerBound(x, range.from), lowerBound(x, range.to)];
  if (!end) return [Math.max(0, first - 1), Math.min(x.length, last + 1)];
  return [(end[first - 1] ?? -Infinity) > range.from ? first - 1 : first, last];
}

/** The least and the most of what shows within `range`. They are infinite when nothing does. */
export function extentOf(curve: Curve, range: Range): Range {
  const [first, last] = indexesWithin(curve, range);
  const { y, low = y, high = y } = curve;
  let [from, to] = [Infinity, -Infinity];
  for (let index = first; index < last; index++) {
    const least = low[index] as number;
    const most = high[index] as number;
    if (least < from && least !== -Infinity) from = least;
    if (most > to && most !== Infinity) to = most;
  }
  return { from, to };
}

/** The value that holds at `x`, or else the nearest point's. NaN in a gap and beyond the ends. */
export function valueOn(curve: Curve, x: number): number {
  const after = lowerBound(curve.x, x);
  const [before = NaN, next = NaN] = [curve.x[after - 1], curve.x[after]];
  if (next === x) return curve.y[after] as number;
  if (curve.end) return x <= (curve.end[after - 1] ?? NaN) ? (curve.y[after - 1] as number) : NaN;
  return Number.isNaN(next - before) ? NaN : (curve.y[x - before < next - x ? after - 1 : after] as number);
}

export function scaled(curve: Curve, factor: number): Curve {
  const scale = (column: ArrayLike<number>): Float64Array => new Float64Array(column).map((value) => value * factor);
  return {
    x: curve.x,
    end: curve.end,
    y: scale(curve.y),
    low: curve.low && scale(curve.low),
    high: curve.high && scale(curve.high),
  };
}

/** A value that holds for ever, such as a limit. */
export const level = (value: number): Curve => ({ x: [-1e18], end: [1e18], y: [value] });

/** The mean and the extremes of a curve in each of `count` equal parts of a range, with NaN where it has none. */
export class Columns {
  readonly mean: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;

  constructor(curve: Curve, range: Range, count: number) {
    const sum = new Float64Array(count);
    const weights = new Float64Array(count);
    const low = new Float64Array(count).fill(Infinity);
    const high = new Float64Array(count).fill(-Infinity);
    const origin = range.from;
    const scale = count / lengthOf(range);
    const { x, y, end = x, low: lows = y, high: highs = y } = curve;
    const [first, last] = indexesWithin(curve, range);
    for (let index = first; index < last; index++) {
      const value = y[index] as number;
      if (!Number.isFinite(value)) continue;
      const from = ((x[index] as number) - origin) * scale;
      const to = Math.max(from + 1e-6, ((end[index] as number) - origin) * scale);
      const least = lows[index] as number;
      const most = highs[index] as number;
      for (let column = from > 0 ? from | 0 : 0; column < to && column < count; column++) {
        const weight = Math.min(to, column + 1) - Math.max(from, column);
        sum[column] = (sum[column] as number) + value * weight;
        weights[column] = (weights[column] as number) + weight;
        if (least < (low[column] as number)) low[column] = least;
        if (most > (high[column] as number)) high[column] = most;
      }
    }
    for (let column = 0; column < count; column++) sum[column] = (sum[column] as number) / (weights[column] as number);
    this.mean = sum;
    this.low = low;
    this.high = high;
  }
}

/** Where points are dense, a line through each column's mean, over a band of its extremes, so that no peak is lost. */
export function drawCurve(paper: Paper, box: Box, curve: Curve, x: Range, y: Range, stroke: Stroke): void {
  const [first, last] = indexesWithin(curve, x);
  if (first >= last) return;
  if (!curve.end && last - first <= box.width) {
    clipped(paper, box, () => drawPoints(paper.pen, box, curve, x, y, stroke));
    return;
  }
  const { mean, low, high } = new Columns(curve, x, Math.ceil(box.width));
  const scale = box.height / lengthOf(y);
  for (const values of [mean, low, high]) {
    for (let column = 0; column < values.length; column++) values[column] = (y.to - (values[column] as number)) * scale;
  }
  paintColumns(paper.pen, box, { line: mean, top: high, bottom: low }, stroke);
}

function drawPoints(pen: CanvasRenderingContext2D, box: Box, curve: Curve, x: Range, y: Range, stroke: Stroke): void {
  const [first, last] = indexesWithin(curve, x);
  const xOf = (index: number): number => xIn(box, x, curve.x[index] as number);
  const yOf = (index: number): number => yIn(box, y, curve.y[index] as number);
  pen.strokeStyle = pen.fillStyle = stroke.colour;
  pen.lineJoin = "bevel";
  if (stroke.dashed) pen.setLineDash([4, 3]);
  for (let start = first, end = first; start < last; start = ++end) {
    pen.beginPath();
    for (; end < last && Number.isFinite(curve.y[end]); end++) pen.lineTo(xOf(end), yOf(end));
    pen.globalAlpha = 1;
    pen.stroke();
    if (end === start + 1) pen.fillRect(xOf(start) - 1, yOf(start) - 1, 2, 2);
    if (!stroke.filled || end === start) continue;
    pen.lineTo(xOf(end - 1), box.top + box.height);
    pen.lineTo(xOf(start), box.top + box.height);
    pen.globalAlpha = 0.2;
    pen.fill();
  }
}
