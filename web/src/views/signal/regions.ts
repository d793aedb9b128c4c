import { clamp, type Range } from "../../base/scale.ts";
import type { Burst, Capture, Picture, Region, Steps } from "./requests.ts";

/** Fewer samples give no spectrum worth drawing. */
const LEAST_SAMPLES = 256;
const NARROWEST_BAND = 1e-4;

export const wholeOf = ({ samples, is_real }: Capture): Region => ({
  start: 0,
  count: samples,
  low: is_real ? 0 : -0.5,
  high: 0.5,
});

export const timesOf = ({ start, count }: Region): Range => ({ from: start, to: start + count });
export const bandOf = ({ low, high }: Region): Range => ({ from: low, to: high });
export const edgesOf = ({ first, step, count }: Steps): Range => ({
  from: first - step / 2,
  to: first + step * (count - 0.5),
});

/** The nearest region that lies within `whole` and is large enough to analyse. */
export function fittedInto(whole: Region, times: Range, band: Range): Region {
  const count = Math.round(clamp(times.to - times.from, LEAST_SAMPLES, whole.count));
  const start = Math.round(clamp((times.from + times.to - count) / 2, 0, whole.count - count));
  const width = clamp(band.to - band.from, NARROWEST_BAND, whole.high - whole.low);
  const low = clamp((band.from + band.to - width) / 2, whole.low, whole.high - width);
  return { start, count, low, high: Math.min(low + width, whole.high) };
}

export const outlineOf = ({ start, count, center, bandwidth }: Burst): Region => ({
  start,
  count,
  low: center - bandwidth / 2,
  high: center + bandwidth / 2,
});

export function regionOfBurst(whole: Region, burst: Burst, index: number): Region {
  const outline = outlineOf(burst);
  return { ...fittedInto(whole, timesOf(outline), bandOf(outline)), burst: index };
}

/** Scales a range about one of its values, which stays where it is. */
export function scaled({ from, to }: Range, factor: number, about = (from + to) / 2): Range {
  return { from: about + (from - about) * factor, to: about + (to - about) * factor };
}

export const isSameRegion = (a: Region, b: Region): boolean =>
  a.start === b.start && a.count === b.count && a.low === b.low && a.high === b.high;

/** The server's rows are times or cycle frequencies, which the page draws along x. */
export function turned({ cells, rows, columns }: Picture): { values: Float32Array; rows: number; columns: number } {
  const values = new Float32Array(cells.length);
  for (let row = 0; row < rows.count; row++) {
    for (let column = 0; column < columns.count; column++) {
      values[column * rows.count + row] = cells[row * columns.count + column] as number;
    }
  }
  return { values, rows: columns.count, columns: rows.count };
}

/** Of a sample of the values, which is enough to set a scale of colours. */
export function quantile(values: Float32Array, share: number): number {
  const stride = Math.ceil(values.length / 20_011);
  const some = values.filter((_, index) => index % stride === 0).sort();
  return some[Math.min(some.length - 1, Math.floor(share * some.length))] ?? 0;
}

export const largestOf = (values: Float32Array): number => values.reduce((a, b) => Math.max(a, b), -Infinity);
