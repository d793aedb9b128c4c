import { lowerBound, type Range } from "../base/scale.ts";
import type { Curve } from "../widgets/curve.ts";
import type { SampleBuckets, Samples } from "../wire/types.ts";

// A reading holds until the next, unless that is this many times later than usual.
const GAP_FACTOR = 6;

type Summary = Readonly<Record<"count" | "mean" | "low" | "high" | "last", number>>;

/** One series at one resolution. Live samples fold into the same buckets as its history, so it stays small. */
export class SeriesBuffer implements Curve {
  readonly x: number[] = [];
  readonly end: number[] = [];
  readonly y: number[] = [];
  readonly last: number[] = [];
  readonly low: number[] = [];
  readonly high: number[] = [];
  private tailCount = 0;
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
      if (!Number.isNaN(value))
        this.add(start[row] as number, duration[row] as number, {
          count: 1,
          mean: value,
          low: value,
          high: value,
          last: value,
        });
    }
  }

  addBuckets({ start, width, count, mean, min, max, last }: SampleBuckets): void {
    start.forEach((at, row) => {
      const of = (column: Float64Array): number => column[row] as number;
      this.add(at, -width, { count: of(count), mean: of(mean), low: of(min), high: of(max), last: of(last) });
    });
  }

  dropBefore(time: number): void {
    const count = Math.max(0, lowerBound(this.x, time) - 1);
    for (const column of [this.x, this.end, this.y, this.last, this.low, this.high]) column.splice(0, count);
    this.range = { from: Math.max(time, this.range.from), to: this.range.to };
  }

  /** `duration` is 0 for a reading at an instant, and minus its width for a bucket. */
  private add(start: number, duration: number, { count, mean, low, high, last }: Summary): void {
    const tail = this.x.length - 1;
    const tailStart = this.x[tail] ?? -Infinity;
    // The first reading after the range is kept, since it tells how long the last one within it holds.
    if (tailStart > this.range.to || start < tailStart) return;
    const step = start - this.lastStart;
    const isJoined = duration > 0 ? this.meetsTail(start, duration) : step <= this.longestStep(-duration);
    this.usualStep = isJoined || this.usualStep === 0 ? step || 0 : 2 * this.usualStep;
    this.lastStart = start;
    // Until the next comes, a reading is taken to last as long as the one before.
    const end = start + (Math.abs(duration) || (isJoined ? Math.min(step, this.patience) : 0));

    if (Math.floor(start / this.width) === Math.floor(tailStart / this.width)) {
      this.y[tail] = ((this.y[tail] as number) * this.tailCount + mean * count) / (this.tailCount + count);
      this.low[tail] = Math.min(this.low[tail] as number, low);
      this.high[tail] = Math.max(this.high[tail] as number, high);
      this.last[tail] = last;
      this.end[tail] = end;
      this.tailCount += count;
      return;
    }
    if (tail >= 0 && (isJoined || (this.end[tail] as number) > start)) this.end[tail] = start;
    this.x.push(start);
    this.end.push(end);
    this.y.push(mean);
    this.last.push(last);
    this.low.push(low);
    this.high.push(high);
    this.tailCount = count;
  }

  /** Measured intervals meet but for rounding. */
  private meetsTail(start: number, duration: number): boolean {
    return start - (this.end.at(-1) ?? -Infinity) <= Math.min(this.width, duration / 100);
  }

  private longestStep(bucketWidth: number): number {
    return Math.max(this.patience, GAP_FACTOR * this.usualStep, bucketWidth);
  }
}
