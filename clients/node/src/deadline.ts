import { setMaxListeners } from "node:events";

// Past this, Node fires a timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs `work` with a signal that aborts when any of `signals` does, or with `late()` when the time is up. */
export async function withDeadline<Result>(
  timeoutMs: number,
  late: () => Error,
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  if (!(timeoutMs > 0)) throw new RangeError(`timeoutMs must be over 0, not ${timeoutMs}`);
  for (const signal of signals) signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason);
  const timer = setTimeout(() => controller.abort(late()), Math.min(timeoutMs, LONGEST_TIMER_MS));
  for (const signal of signals) {
    // Many calls may share one, which Node would take for a leak.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", abort);
  }
  try {
    return await work(controller.signal);
  } catch (error) {
    // Node's own functions wrap the reason in an error of theirs.
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal?.removeEventListener("abort", abort);
  }
}
