// A program of someone else's, which tests/package.test.mjs compiles against the packed client and runs.

import { writeFileSync } from "node:fs";
import { initTRPC } from "@trpc/server";
import { connectDashboard, SignalClient, SignalError } from "warpglass";
import { signalRouter } from "warpglass/trpc";

const [address = "", dashboard = ""] = process.argv.slice(2);
const peakOf = (values: ArrayLike<number>): number => Array.from(values).indexOf(Math.max(...Array.from(values)));
const constant = new Float32Array(4096).fill(1);
writeFileSync("constant.cf32", constant);

// It is never closed, and must not keep the program from ending.
const client = new SignalClient({ address });
const direct: Float32Array = (await client.psd(constant, { fft_size: 64 })).psd;
// @ts-expect-error: there is no such window.
const refusal: unknown = await client.psd(constant, { window: "round" }).catch((error) => error);

const t = initTRPC.context<{ user: string | null }>().create();
const signedIn = t.procedure.use(({ ctx, next }) => next({ ctx: { user: ctx.user ?? "guest" } }));
const signal = signalRouter({
  procedure: signedIn,
  root: ".",
  client,
  resolveCapture: (id, { user }) => (user.startsWith("guest") ? `${id}.cf32` : null),
});
const caller = t.router({ signal }).createCaller({ user: null });
const routed = await caller.signal.psd({ captureId: "constant", startSample: 0, numSamples: 2048, fftSize: 128 });
// @ts-expect-error: the router's keys are in camel case.
void routed.num_bins;

const feed = await connectDashboard(dashboard);
const { count } = await feed.ask("search", { text: "e" });
feed.close();

const code = refusal instanceof SignalError && refusal.code;
console.log(JSON.stringify([peakOf(direct), code, peakOf(routed.psd), routed.numBins, feed.hello.mode, count > 0]));
