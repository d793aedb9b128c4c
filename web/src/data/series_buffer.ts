import { lowerBound, type Range } from "../base/scale.ts";
import type { Curve } from "../widgets/curve.ts";
import type { SampleBuckets, Samples } from "../wire/types.ts";

// A reading holds until the next, unless that is this many times later than usual.
const GAP_FACTOR = 6;
const FIRST_CAPACITY = 64;

type Summary = Readonly<Record<"count" | "mean" | "low" | "high" | "last", number>>;
type Store = Readonly<Record<keyof Curve, Float64Array>>;

function storeOf(column: (name: keyof Curve) => Float64Array): Store {
  return {
    x: column("x"),
    end: column("end"),
    y: column("y"),
    last: column("last"),
    low: column("low"),
    high: column("high"),
  };
}

/** One series at one resolution. Live samples fold into the same buckets as its history, so it stays small. */
export class SeriesBuffer {
  private store = storeOf(() => new Float64Array(FIRST_CAPACITY));
  private length = 0;
  private used: Store | null = null;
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

  get curve(): Curve {
    if (this.used?.x.length !== this.length) this.used = storeOf((name) => this.store[name].subarray(0, this.length));
    return this.used;
  }

  addSamples({ start, duration }: Samples, values: Float64Array): void {
    for (let row = 0; row < start.length; row++) {
      const value = values[row] as number;
      // A source reads its series at different rates, so an absent value is no more than a missing row.
      if (Number.isNaN(value)) continue;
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
    const count = Math.max(0, lowerBound(this.curve.x, time) - 1);
    for (const column of Object.values(this.store)) column.copyWithin(0, count, this.length);
    this.length -= count;
    this.range = { from: Math.max(time, this.range.from), to: this.range.to };
  }

  /** `duration` is 0 for a reading at an instant, and minus its width for a bucket. */
  private add(start: number, duration: number, summary: Summary): void {
    const { x, end } = this.store;
    const tail = this.length - 1;
    const tailStart = tail < 0 ? -Infinity : (x[tail] as number);
    const tailEnd = tail < 0 ? -Infinity : (end[tail] as number);
    // The first reading after the range is kept, since it tells how long the last one within it holds.
    if (tailStart > this.range.to || start < tailStart) return;

    const step = start - this.lastStart;
    // Measured intervals meet but for rounding.
    const isJoined =
      duration > 0
        ? start - tailEnd <= Math.min(this.width, duration / 100)
        : step <= Math.max(this.patience, GAP_FACTOR * this.usualStep, -duration);
    this.usualStep = isJoined || this.usualStep === 0 ? step || 0 : 2 * this.usualStep;
    this.lastStart = start;

    if (Math.floor(start / this.width) !== Math.floor(tailStart / this.width)) {
      if (isJoined || tailEnd > start) end[tail] = start;
      this.openBucket(start);
    }
    // Until the next comes, a reading is taken to last as long as the one before.
    this.foldIntoTail(summary, start + (Math.abs(duration) || (isJoined ? Math.min(step, this.patience) : 0)));
  }

  private openBucket(start: number): void {
    if (this.length === this.store.x.length) {
      this.store = storeOf((name) => {
        const longer = new Float64Array(2 * this.length);
        longer.set(this.store[name]);
        return longer;
      });
      this.used = null;
    }
    const tail = this.length++;
    this.store.x[tail] = start;
    this.store.y[tail] = this.tailCount = 0;
    this.store.low[tail] = Infinity;
    this.store.high[tail] = -Infinity;
  }

  private foldIntoTail({ count, mean, low, high, last }: Summary, end: number): void {
    const { store } = this;
    const tail = this.length - 1;
    store.y[tail] = ((store.y[tail] as number) * this.tailCount + mean * count) / (this.tailCount + count);
    store.low[tail] = Math.min(store.low[tail] as number, low);
    store.high[tail] = Math.max(store.high[tail] as number, high);
    store.last[tail] = last;
    store.end[tail] = end;
    this.tailCount += count;
  }
}
