// The routes of src/server/signal/capture_routes.cpp. Times are in samples, frequencies in cycles per sample.

export interface Problem {
  readonly message: string;
  readonly fix: string;
}

export interface Capture {
  readonly name: string;
  readonly sample_type: string;
  readonly is_real: boolean;
  readonly samples: number;
  readonly sample_rate_hz: number | null;
  readonly center_hz: number | null;
  readonly is_retuned: boolean;
  readonly warnings: readonly Problem[];
}

export interface Burst {
  readonly start: number;
  readonly count: number;
  readonly center: number;
  readonly bandwidth: number;
  readonly snr_db: number;
  readonly symbol_rate: number | null;
  readonly modulation: string;
  readonly confidence: number;
}

export type Scan =
  | { readonly state: "scanning"; readonly share: number }
  | ({ readonly state: "failed" } & Problem)
  | { readonly state: "done"; readonly is_complete: boolean; readonly bursts: readonly Burst[] };

export interface Region {
  readonly start: number;
  readonly count: number;
  readonly low: number;
  readonly high: number;
  /** Its place in the scan, when it is a burst. */
  readonly burst?: number;
}

/** The middles of evenly spaced cells. */
export interface Steps {
  readonly first: number;
  readonly step: number;
  readonly count: number;
}

export interface Picture {
  readonly rows: Steps;
  readonly columns: Steps;
  readonly samples_used: number;
  readonly cells: Float32Array;
}

async function get(path: string): Promise<Response> {
  const response = await fetch(`api/signal/${path}`).catch(() => {
    throw new Error("warpglass serve does not answer. Start it again, and open the address that it prints.");
  });
  if (response.ok) return response;
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  throw new Error(problem.message ?? `The server answered ${response.status}.`);
}

export const fetchCapture = async (): Promise<Capture> => (await get("capture")).json();
export const fetchScan = async (): Promise<Scan> => (await get("bursts")).json();

export function picturePath(name: string, region: Region, kind = ""): string {
  const pairs = Object.entries({ ...region, kind }).map(([key, value]) => [key, String(value)]);
  return `${name}?${new URLSearchParams(pairs)}`;
}

export async function fetchPicture(path: string): Promise<Picture> {
  const bytes = await (await get(path)).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const header: Omit<Picture, "cells"> = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return { ...header, cells: new Float32Array(bytes, 4 + length) };
}
