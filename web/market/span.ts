// Panning and zooming, in candles: candle i is centred on i.

export interface Span {
  readonly from: number;
  readonly to: number;
}

const FEWEST_CANDLES = 5;

/** Keeps some candles in sight. */
export function panned(span: Span, by: number, candles: number): Span {
  const length = span.to - span.from;
  const kept = Math.min(2, length / 2, candles);
  const from = Math.max(kept - length, Math.min(span.from + by, candles - kept));
  return { from, to: from + length };
}

/** How many candles a view of `length` has after a zoom. */
export function zoomedLength(length: number, factor: number, candles: number): number {
  return Math.max(FEWEST_CANDLES, Math.min(length * factor, Math.max(1.1 * candles, length, 100)));
}

/** The point at `share` of the width stays where it is. */
export function zoomed(span: Span, factor: number, share: number, candles: number): Span {
  const length = span.to - span.from;
  const wanted = zoomedLength(length, factor, candles);
  const from = span.from + share * (length - wanted);
  return panned({ from, to: from + wanted }, 0, candles);
}
