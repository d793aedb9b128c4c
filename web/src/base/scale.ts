export interface Range {
  readonly from: number;
  readonly to: number;
}

export const lengthOf = (range: Range): number => range.to - range.from;
export const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));
export const shareOf = (range: Range, value: number): number => (value - range.from) / lengthOf(range);
export const valueAt = (range: Range, share: number): number => range.from + share * lengthOf(range);

/** The least of 1, 2 and 5 times a power of ten that is `least` or more. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

export function multiplesWithin(range: Range, step: number): number[] {
  const first = Math.ceil(range.from / step - 1e-9);
  const count = Math.floor(range.to / step + 1e-9) - first + 1;
  return Number.isFinite(count) ? Array.from({ length: count }, (_, index) => (first + index) * step + 0) : [];
}

/** At most `most` + 1 round values. */
export const roundTicks = (range: Range, most: number): number[] =>
  multiplesWithin(range, roundStep(lengthOf(range) / Math.max(1, most)));

/** The index of the first element that is `value` or more, in a rising list. */
export function lowerBound(sorted: ArrayLike<number>, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
