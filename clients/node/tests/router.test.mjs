import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { initTRPC, TRPCError } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import {
  closedWith,
  importClient,
  PATIENT,
  placeOfPeak,
  privateAddress,
  startService,
  tone,
  WARPGLASS,
  withBench,
} from "./harness.mjs";

const { SignalClient, signalRouter } = await importClient();

const ODD_NAME = "--force $(touch ran); 'é\" *.cf32";
const SPAN = { captureId: 7, startSample: 4096, numSamples: 4096 };

/** An application over HTTP, with a guard of its own. Its capture changes frequency half way. */
async function startApplication(bench, options = {}) {
  const root = join(bench.folder, "captures");
  mkdirSync(root, { recursive: true });
  const samples = Float32Array.of(...tone(-0.25, 4096), ...tone(0.125, 4096));
  for (const path of [join(root, ODD_NAME), join(bench.folder, "outside.cf32")]) writeFileSync(path, samples);
  const captures = new Map([
    [7, { path: ODD_NAME, sample_rate: 2e6 }],
    ["absolute", join(root, ODD_NAME)],
    ["outside", "../outside.cf32"],
  ]);

  const t = initTRPC.create();
  const procedure = t.procedure.use(({ ctx, next }) => {
    if (!ctx.user) throw new TRPCError({ code: "UNAUTHORIZED" });
    return next({ ctx: { isOwner: ctx.user === "owner" } });
  });
  const signal = signalRouter({
    procedure,
    root,
    resolveCapture: async (id, { isOwner }) => (isOwner ? captures.get(id) : null),
    client: closedWith(bench, new SignalClient({ address: privateAddress(bench), ...PATIENT })),
    fallback: WARPGLASS,
    ...options,
  });
  const createContext = ({ req }) => ({ user: req.headers.get("x-user") });
  const application = { endpoint: "/", router: t.router({ signal }), createContext };

  async function call(name, input, user = "owner") {
    const req = new Request(`http://127.0.0.1/signal.${name}`, {
      method: name === "status" ? "GET" : "POST",
      headers: { "content-type": "application/json", "x-user": user },
      body: JSON.stringify(input),
    });
    // tRPC's adapter for node:http needs Headers.getSetCookie, which Debian's Node 18 lacks.
    const response = await fetchRequestHandler({ ...application, req });
    const { result, error } = await response.json();
    if (error) throw Object.assign(new Error(error.message), { code: error.data.code });
    return result.data;
  }
  return { call, serve: () => startService(bench, { address: privateAddress(bench), flags: ["--root", root] }) };
}

const INPUTS = {
  psd: { fftSize: 512, window: "blackman" },
  wvd: { nfft: 64, numTimePoints: 20, smoothing: true, smoothWindow: 32 },
  cwd: { nfft: 64, sigma: 2 },
  fam: { nfft: 32, alphaMax: 0.1 },
  rfDNA: { regions: 5 },
  cumulants: { orders: [4] },
};

async function analyseAll(call, expectedBy) {
  const results = {};
  for (const [name, input] of Object.entries(INPUTS)) {
    const { answeredBy, processingTimeMs, ...result } = await call(name, { ...SPAN, ...input });
    assert.deepEqual([answeredBy, typeof processingTimeMs], [expectedBy, "number"]);
    results[name] = result;
  }
  return results;
}

test(
  "the command gives just what the service does, and only while that is down",
  withBench(async (bench) => {
    const { call, serve } = await startApplication(bench);
    assert.match((await call("status")).error, /cannot be reached/);
    assert.deepEqual(await call("cleanup"), { connected: false });
    const local = await analyseAll(call, "command");
    assert.equal(placeOfPeak(local.psd.psd), 256 + 64);
    assert.deepEqual(local.wvd.shape, [20, 64]);
    assert.equal(local.cwd.freqAxis[placeOfPeak(local.cwd.cwd[9])], 0.125);
    const { spectralFreqs, scfMagnitude, cyclicProfile } = local.fam;
    assert.equal(spectralFreqs[placeOfPeak(scfMagnitude[placeOfPeak(cyclicProfile)])], 250e3);
    assert.equal(local.rfDNA.featureCount, 45);
    assert.deepEqual([Math.round(local.cumulants.cum4), local.cumulants.cum6], [-1, undefined]);
    assert.ok(!existsSync("ran"));

    const service = await serve();
    assert.deepEqual(await analyseAll(call, "service"), local);
    const { connected, stats, memory } = await call("status");
    assert.deepEqual([connected, stats.requestsFailed, memory.gpuAvailable], [true, 0, false]);
    assert.deepEqual(await call("cleanup"), { connected: true });

    service.kill("SIGKILL");
    await service.status;
    assert.equal((await call("psd", { ...SPAN, captureId: "absolute" })).answeredBy, "command");
  }),
);

test(
  "bad input is refused alike either way",
  withBench(async (bench) => {
    const { call, serve } = await startApplication(bench);
    for (const start of [() => {}, serve]) {
      await start();
      const refused = (input, code, message) => assert.rejects(call("psd", { ...SPAN, ...input }), { code, message });
      await refused({ captureId: 8 }, "NOT_FOUND", "there is no capture 8");
      await refused({ captureId: "outside" }, "BAD_REQUEST", /outside the root/);
      await refused({ startSample: 9000 }, "BAD_REQUEST", /8,192/);
      await refused({ startSample: -1 }, "BAD_REQUEST", /startSample/);
      await refused({ numSamples: 1e9 }, "BAD_REQUEST", /numSamples/);
      await refused({ fft_size: 512 }, "BAD_REQUEST", /fft_size/);
    }
    await assert.rejects(call("psd", SPAN, "guest"), { code: "NOT_FOUND" });
    for (const name of ["status", "cleanup"]) await assert.rejects(call(name, undefined, ""), { code: "UNAUTHORIZED" });
  }),
);

test(
  "with nothing to fall back on, the error says so",
  withBench(async (bench) => {
    const psd = async (options) => (await startApplication(bench, options)).call("psd", SPAN);
    const [code, missing] = ["SERVICE_UNAVAILABLE", join(bench.folder, "missing")];
    await assert.rejects(psd({ fallback: missing }), { code, message: /is down, and .*ENOENT/ });
    await assert.rejects(psd({ root: missing }), { code: "INTERNAL_SERVER_ERROR", message: /is not a folder/ });
    const client = closedWith(bench, new SignalClient({ address: privateAddress(bench), reconnectMs: 0 }));
    await assert.rejects(psd({ fallback: false, client }), { code, message: /cannot be reached/ });
  }),
);
