// Requests and replies as frames: docs/signal-service.md.

import { errorOfReply, SignalError } from "./error.ts";

export type Reply = Readonly<Record<string, unknown>>;

export function encodeRequest(request: object): string {
  return JSON.stringify(request, (key, value: unknown) => {
    // JSON would make it null, which the service takes for a wish for the default.
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new SignalError("invalid", `${/^\d+$/.test(key) ? `item ${key}` : key} must be finite, not ${value}`);
    }
    return value;
  });
}

interface Description {
  readonly frame: number;
  readonly format: string;
  readonly shape: readonly number[];
}

const isDescription = (value: object): value is Description =>
  "frame" in value && "format" in value && "shape" in value;

/** A vector, or the rows of a matrix, over the frame's own memory. Complex numbers stay interleaved. */
function arrayOf({ frame, format, shape }: Description, frames: readonly Uint8Array[]): unknown {
  const Numbers = format.includes("64") ? Float64Array : Float32Array;
  const received = frames[frame];
  if (!received) throw new SignalError("failed", `the reply lacks its frame ${frame}`);
  const bytes = received.byteOffset % Numbers.BYTES_PER_ELEMENT === 0 ? received : new Uint8Array(received);
  const values = new Numbers(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / Numbers.BYTES_PER_ELEMENT);
  const [rows = 0, columns] = shape;
  if (columns === undefined) return values;
  const length = values.length / rows;
  return Array.from({ length: rows }, (_, row) => values.subarray(row * length, (row + 1) * length));
}

function withArrays(value: unknown, frames: readonly Uint8Array[]): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withArrays(item, frames));
  if (isDescription(value)) return arrayOf(value, frames);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withArrays(inner, frames)]));
}

function objectIn(frame: Uint8Array | undefined): Reply {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(frame));
    if (typeof value === "object" && value !== null) return value as Reply;
  } catch {
    // Told below.
  }
  throw new SignalError("failed", "the reply is not a JSON object, so it is not from warpglass's signal service");
}

/** Throws the reply's error, if it has one. */
export function decodeReply(frames: readonly Uint8Array[]): Reply {
  const reply = objectIn(frames[0]);
  if (typeof reply.error === "string") throw errorOfReply(reply.error);
  return frames.length > 1 ? (withArrays(reply, frames) as Reply) : reply;
}
