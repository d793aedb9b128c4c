import { lengthOf, lowerBound, type Range } from "../base/scale.ts";
import { type Box, clipped } from "./axes.ts";
import type { Paper } from "./canvas.tsx";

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

export interface Stroke {
  readonly colour: string;
  readonly filled?: boolean;
  readonly dashed?: boolean;
  /** For a curve with `end`: without the band of its extremes, or as solid bars from the bottom. */
  readonly form?: "bare" | "bars";
}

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
    const scale = count / lengthOf(range);
    const { x, y, end = x, low: lows = y, high: highs = y } = curve;
    const [first, last] = indexesWithin(curve, range);
    for (let index = first; index < last; index++) {
      const value = y[index] as number;
      if (!Number.isFinite(value)) continue;
      const from = ((x[index] as number) - range.from) * scale;
      const to = Math.max(from + 1e-6, ((end[index] as number) - range.from) * scale);
      for (let column = Math.max(0, Math.floor(from)); column < to && column < count; column++) {
        const weight = Math.min(to, column + 1) - Math.max(from, column);
        sum[column] = (sum[column] as number) + value * weight;
        weights[column] = (weights[column] as number) + weight;
        low[column] = Math.min(low[column] as number, lows[index] as number);
        high[column] = Math.max(high[column] as number, highs[index] as number);
      }
    }
    for (let column = 0; column < count; column++) sum[column] = (sum[column] as number) / (weights[column] as number);
    this.mean = sum;
    this.low = low;
    this.high = high;
  }
}

export function drawCurve(paper: Paper, box: Box, curve: Curve, x: Range, y: Range, stroke: Stroke): void {
  const { pen } = paper;
  const scale = box.height / lengthOf(y);
  const yOf = (value: number): number => box.top + box.height - (value - y.from) * scale;
  const [first, last] = indexesWithin(curve, x);
  clipped(paper, box, () => {
    pen.strokeStyle = pen.fillStyle = stroke.colour;
    pen.lineJoin = "bevel";
    if (stroke.dashed) pen.setLineDash([4, 3]);
    if (curve.end || last - first > box.width) {
      drawColumns(pen, box, new Columns(curve, x, Math.ceil(box.width)), yOf, stroke);
    } else {
      const xOf = (value: number): number => box.left + ((value - x.from) / lengthOf(x)) * box.width;
      const xs = (index: number): number => xOf(curve.x[index] as number);
      for (const run of runsOf(curve.y, first, last))
        drawLine(pen, box, run, xs, (at) => yOf(curve.y[at] as number), stroke);
    }
  });
}

type Run = readonly [first: number, last: number];
type Place = (index: number) => number;

function runsOf(values: ArrayLike<number>, first: number, last: number): Run[] {
  const runs: Run[] = [];
  for (let start = first; start < last; start++) {
    let end = start;
    while (end < last && Number.isFinite(values[end])) end++;
    if (end > start) runs.push([start, end]);
    start = end;
  }
  return runs;
}

/** A line through each column's mean, over a band from its least to its most, so that zooming out loses no peak. */
function drawColumns(pen: CanvasRenderingContext2D, box: Box, columns: Columns, yOf: Place, stroke: Stroke): void {
  const { mean, low, high } = columns;
  if (stroke.form === "bars") {
    mean.forEach((value, column) => {
      if (value > 0) pen.fillRect(box.left + column, yOf(value), 2, box.top + box.height - yOf(value));
    });
    return;
  }
  pen.globalAlpha = 0.3;
  for (let column = 0; column < mean.length && stroke.form !== "bare"; column++) {
    const top = yOf(high[column] as number);
    const height = yOf(low[column] as number) - top;
    if (height > 1) pen.fillRect(box.left + column, top, 1, height);
  }
  const xs = (column: number): number => box.left + column + 0.5;
  for (const run of runsOf(mean, 0, mean.length)) drawLine(pen, box, run, xs, (at) => yOf(mean[at] as number), stroke);
}

function drawLine(
  pen: CanvasRenderingContext2D,
  box: Box,
  [first, last]: Run,
  xs: Place,
  ys: Place,
  stroke: Stroke,
): void {
  pen.globalAlpha = 1;
  if (last - first === 1) {
    pen.fillRect(xs(first) - 1, ys(first) - 1, 2, 2);
    return;
  }
  pen.beginPath();
  let [before, here] = [NaN, ys(first)];
  for (let index = first; index < last; index++) {
    const next = index + 1 < last ? ys(index + 1) : NaN;
    if (here !== before || here !== next) pen.lineTo(xs(index), here);
    before = here;
    here = next;
  }
  pen.stroke();
  if (!stroke.filled) return;
  pen.lineTo(xs(last - 1), box.top + box.height);
  pen.lineTo(xs(first), box.top + box.height);
  pen.globalAlpha = 0.2;
  pen.fill();
}
