/**
 * - `invalid`: the request is at fault, and would fail again.
 * - `failed`: the service could not compute it, as when it ran out of memory.
 * - `busy`: the service's queue is full. The client then tries again by itself, until the time is up.
 * - `timeout`: no reply came in time.
 * - `unavailable`: the service cannot be reached, or went away during the call.
 * - `denied`: the service and the client do not accept each other's keys.
 * - `closed`: the client was closed.
 */
export type SignalErrorCode = "invalid" | "failed" | "busy" | "timeout" | "unavailable" | "denied" | "closed";

export class SignalError extends Error {
  override readonly name = "SignalError";

  constructor(
    readonly code: SignalErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, code: SignalErrorCode): error is SignalError =>
  error instanceof SignalError && error.code === code;

const CODES: readonly (readonly [RegExp, SignalErrorCode])[] = [
  [/^(Busy|RuntimeError): the service is stopping/, "unavailable"],
  [/^Busy:/, "busy"],
  [/^(ValueError|Invalid JSON|Unknown command|Missing IQ data)/, "invalid"],
];

/** From a reply's `error`. */
export function errorOfReply(text: string): SignalError {
  const code = CODES.find(([pattern]) => pattern.test(text))?.[1] ?? "failed";
  return new SignalError(code, text.replace(/^(ValueError|Busy): /, ""));
}
