import { lowerBound, type Range } from "../base/scale.ts";
import type { Curve } from "../widgets/curve.ts";
import type { SampleBuckets, Samples } from "../wire/types.ts";

// A reading holds until the next, unless that is this many times later than usual.
const GAP_FACTOR = 6;

/** One series at one resolution. Live samples fold into the same buckets as its history, so it stays small. */
export class SeriesBuffer implements Curve {
  readonly x: number[] = [];
  readonly end: number[] = [];
  readonly y: number[] = [];
  readonly low: number[] = [];
  readonly high: number[] = [];
  private lastCount = 0;
  private lastStart = Number.NaN;
  private usualStep = 0;

  constructor(
    /** What it covers. */
    public range: Range,
    private readonly width: number,
    /** A pause between readings that is no longer than this is never a gap. */
    private readonly patience: number,
  ) {}

  addSamples({ start, duration }: Samples, values: Float64Array): void {
    for (let row = 0; row < start.length; row++) {
      const value = values[row] as number;
      // A source reads its series at different rates, so an absent value is no more than a missing row.
      if (!Number.isNaN(value)) this.add(start[row] as number, duration[row] as number, 1, value, value, value);
    }
  }

  addBuckets({ start, width, count, mean, min, max }: SampleBuckets): void {
    start.forEach((at, row) => {
      this.add(at, -width, count[row] as number, mean[row] as number, min[row] as number, max[row] as number);
    });
  }

  dropBefore(time: number): void {
    const count = Math.max(0, lowerBound(this.x, time) - 1);
    for (const column of [this.x, this.end, this.y, this.low, this.high]) column.splice(0, count);
    this.range = { from: Math.max(time, this.range.from), to: this.range.to };
  }

  /** `duration` is 0 for a reading at an instant, and minus its width for a bucket. */
  private add(start: number, duration: number, count: number, mean: number, low: number, high: number): void {
    const last = this.x.length - 1;
    // The first reading after the range is kept, since it tells how long the last one within it holds.
    if ((this.x[last] ?? -Infinity) > this.range.to || start < (this.x[last] ?? -Infinity)) return;
    const step = start - this.lastStart;
    const isMeasured = duration > 0;
    const longest = isMeasured
      ? Math.min(this.width, duration / 100)
      : Math.max(this.patience, GAP_FACTOR * this.usualStep);
    const isJoined = isMeasured
      ? start - (this.end[last] ?? -Infinity) <= longest
      : step <= Math.max(longest, -duration);
    this.usualStep = isJoined ? step : Math.min(step || 0, 2 * this.usualStep || step || 0);
    this.lastStart = start;
    const end = start + (Math.abs(duration) || (isJoined ? Math.min(step, this.patience) : 0));

    if (last >= 0 && Math.floor(start / this.width) === Math.floor((this.x[last] as number) / this.width)) {
      this.y[last] = ((this.y[last] as number) * this.lastCount + mean * count) / (this.lastCount + count);
      this.low[last] = Math.min(this.low[last] as number, low);
      this.high[last] = Math.max(this.high[last] as number, high);
      this.end[last] = end;
      this.lastCount += count;
      return;
    }
    if (last >= 0 && (isJoined || (this.end[last] as number) > start)) this.end[last] = start;
    this.x.push(start);
    this.end.push(end);
    this.y.push(mean);
    this.low.push(low);
    this.high.push(high);
    this.lastCount = count;
  }
}
