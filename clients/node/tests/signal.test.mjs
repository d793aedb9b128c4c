import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  closedWith,
  importClient,
  PATIENT,
  placeOfPeak,
  privateAddress,
  startService,
  tone,
  until,
  WARPGLASS,
  withBench,
} from "./harness.mjs";

const { SignalClient } = await importClient();

const clientOf = (bench, { address }, options) =>
  closedWith(bench, new SignalClient({ address, ...PATIENT, ...options }));

async function counter(client, name) {
  const { metrics } = await client.request({ command: "metrics" });
  return Number(metrics.match(new RegExp(`^warpglass_signal_${name}\\S* (\\S+)$`, "m"))[1]);
}

/** Hours of work, on a file that takes no room. */
function startEndlessCall(bench, client, options) {
  const path = join(bench.folder, "endless.cf32");
  writeFileSync(path, "");
  truncateSync(path, 2 ** 33);
  return client.psd({ capture: path }, { fft_size: 4096, overlap: 0.9999 }, options);
}

test(
  "each command takes frames and gives typed arrays",
  withBench(async (bench) => {
    const client = clientOf(bench, await startService(bench));
    const samples = tone(0.125, 4096);
    const { psd } = await client.psd(samples, { fft_size: 512 });
    assert.ok(psd instanceof Float32Array);
    assert.equal(placeOfPeak(psd), 256 + 64);
    for (const command of ["wvd", "cwd", "spectrogram"]) {
      const plane = await client[command](samples);
      assert.deepEqual([plane[command].length, plane[command][0].length], plane.shape);
      assert.ok(plane.freq_axis instanceof Float64Array && plane[command][0] instanceof Float32Array);
      assert.equal(plane.freq_axis[placeOfPeak(plane[command][3])], 0.125);
    }
    const fam = await client.fam(samples, { sample_rate: 2e6 });
    assert.equal(fam.spectral_freqs[placeOfPeak(fam.scf_magnitude[placeOfPeak(fam.cyclic_profile)])], 250e3);
    const { features } = await client.rfDNA(samples, { regions: 5 });
    assert.ok(features instanceof Float64Array && features.length === 45);
    assert.ok(Math.abs((await client.cumulants(samples)).cum4 + 1) < 1e-4);
    assert.equal((await client.scan(samples)).complete, true);
    await client.cleanup();
    assert.equal((await client.stats()).requests_failed, 0);

    const both = Float32Array.of(...samples, ...tone(-0.25, 4096));
    assert.equal(placeOfPeak((await client.psd(both.subarray(8192))).psd), 256);
    const data = Int16Array.from(samples, (value) => 20000 * value);
    assert.equal(placeOfPeak((await client.psd({ data, format: "ci16_le" })).psd), 640);
    const requests = [{ command: "psd" }, { command: "nothing" }];
    const { results } = await client.request({ command: "batch", binary: true, requests }, [samples]);
    assert.deepEqual([placeOfPeak(results[0].psd), results[1].error], [640, "Unknown command: nothing"]);
  }),
);

test(
  "hundreds of calls at once each get their own answer, even from a full queue",
  withBench(async (bench) => {
    const client = clientOf(bench, await startService(bench, { flags: ["--workers", 2, "--queue", 1, "--no-log"] }));
    const bins = Array.from({ length: 300 }, (_, call) => (7 * call) % 512);
    const replies = await Promise.all(bins.map((bin) => client.psd(tone(bin / 1024, 2048))));
    assert.deepEqual(
      replies.map(({ psd }) => placeOfPeak(psd) - 512),
      bins,
    );
  }),
);

test(
  "a bad request names its fault, and the client goes on",
  withBench(async (bench) => {
    const client = clientOf(bench, await startService(bench));
    const samples = tone(0, 2048);
    const refused = (call, message) => assert.rejects(call, { name: "SignalError", code: "invalid", message });
    await refused(client.psd(samples, { fft_size: 2 }), /^fft_size must be a whole number from 4/);
    await refused(client.psd(samples, { overlap: Number.NaN }), "overlap must be finite, not NaN");
    await refused(client.psd(new Float32Array(0)), /no samples/);
    await refused(client.psd([1, 2, 3]), /must be a Float32Array/);
    await refused(client.psd({ capture: "gate.cu8" }), /--root/);
    await refused(clientOf(bench, { address: "127.0.0.1:1" }).ping(), /is not an address/);
    assert.equal((await client.ping()).status, "ok");
    client.close();
    await assert.rejects(client.ping(), { code: "closed" });
  }),
);

test(
  "an abort, a time-out and closing each end the work in the service",
  withBench(async (bench) => {
    const service = await startService(bench, { flags: ["--root", bench.folder] });
    const [client, watcher] = [clientOf(bench, service, { concurrency: 1 }), clientOf(bench, service)];
    const running = (count) => until(async () => (await counter(watcher, "running_requests")) === count);

    const controller = new AbortController();
    const aborted = assert.rejects(startEndlessCall(bench, client, { signal: controller.signal }), /enough/);
    await running(1);
    await assert.rejects(client.psd(tone(0, 2048), {}, { timeoutMs: 20 }), { code: "timeout" }, "it waits its turn");
    assert.equal((await client.ping()).status, "ok", "and a ping does not");
    controller.abort(new Error("enough"));
    await aborted;
    await running(0);

    await assert.rejects(startEndlessCall(bench, client, { timeoutMs: 200 }), { code: "timeout", message: /200 ms/ });
    await running(0);

    const closed = assert.rejects(startEndlessCall(bench, client), { code: "closed" });
    await running(1);
    client.close();
    await closed;
    await running(0);
  }),
);

test(
  "calls outlast a service that starts late, and one that is killed while it holds them",
  withBench(async (bench) => {
    const address = privateAddress(bench);
    const client = clientOf(bench, { address });
    await assert.rejects(client.ping({ reconnectMs: 0 }), { code: "unavailable", message: /cannot be reached/ });
    const early = client.ping();
    const first = await startService(bench, { address });
    assert.equal((await early).status, "ok");

    first.kill("SIGSTOP");
    const held = client.psd(tone(0.25, 2048));
    await assert.rejects(client.ping({ timeoutMs: 50 }), { code: "timeout" });
    first.kill("SIGKILL");
    await first.status;
    await startService(bench, { address });
    assert.equal(placeOfPeak((await held).psd), 768);
  }),
);

test(
  "keys admit the listed client, and tell the others why not",
  withBench(async (bench) => {
    for (const name of ["server", "friend", "other"])
      await bench.run([WARPGLASS, "signal", "serve", "--new-key", name]);
    const service = await startService(bench, { flags: ["--key", "server.key_secret", "--clients", "friend.key"] });
    const ping = (client, server = "server.key") => {
      const keys = client && { server: join(bench.folder, server), client: join(bench.folder, client) };
      return clientOf(bench, service, { keys, reconnectMs: 0 }).ping();
    };
    assert.equal((await ping("friend.key_secret")).status, "ok");
    await assert.rejects(ping("other.key_secret"), { code: "denied", message: /--clients/ });
    await assert.rejects(ping("friend.key_secret", "other.key"), /key/);
    await assert.rejects(ping(undefined), /needs keys/);
    assert.throws(() => ping("friend.key"), /friend.key holds no secret key/);
  }),
);
