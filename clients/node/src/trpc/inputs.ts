// What a web page may ask for. The limits keep a reply to some tens of megabytes of JSON.

import { z } from "zod";
import { WINDOWS } from "../signal/commands.ts";

const whole = (least: number, most: number) => z.int().min(least).max(most);

const span = (mostSamples: number) => ({
  captureId: z.union([z.int(), z.string().min(1).max(1024)]),
  startSample: z.int().min(0),
  numSamples: whole(1, mostSamples),
});

const MOST_STREAMED = 100_000_000;
const MOST_HELD = 1_000_000;
const overlap = z.number().min(0).max(0.95).optional();
const nfft = whole(8, 2048).optional();
const plane = { ...span(MOST_HELD), nfft, numTimePoints: whole(1, 1000).default(1000) };

export const INPUTS = {
  psd: z.strictObject({
    ...span(MOST_STREAMED),
    fftSize: whole(4, 65_536).optional(),
    overlap,
    window: z.enum(WINDOWS).optional(),
  }),
  wvd: z.strictObject({ ...plane, smoothing: z.boolean().optional(), smoothWindow: whole(2, 2048).optional() }),
  cwd: z.strictObject({ ...plane, sigma: z.number().min(1e-6).max(1e6).optional() }),
  fam: z.strictObject({
    ...span(MOST_HELD),
    sampleRate: z.number().positive().optional(),
    nfft,
    overlap,
    alphaMax: z.number().positive().max(1).optional(),
  }),
  rfDNA: z.strictObject({ ...span(MOST_HELD), regions: whole(1, 1000).optional(), normalised: z.boolean().optional() }),
  cumulants: z.strictObject({
    ...span(MOST_STREAMED),
    orders: z
      .array(z.literal([4, 6]))
      .max(2)
      .optional(),
    normalised: z.boolean().optional(),
  }),
};
