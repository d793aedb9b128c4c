// `warpglass signal serve` as a Node program without our client meets it: a REQ socket, JSON.stringify and JSON.parse.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Request } from "zeromq";
import { PATIENCE_MS, placeOfPeak, startService, withBench } from "./harness.mjs";

async function connector(bench) {
  const { address } = await startService(bench);
  return function connect() {
    const socket = new Request({ receiveTimeout: PATIENCE_MS, linger: 0 });
    socket.connect(address);
    bench.defer(() => socket.close());
    async function ask(request, ...frames) {
      await socket.send([JSON.stringify(request), ...frames]);
      const [text, ...results] = await socket.receive();
      return { ...JSON.parse(text.toString()), frames: results };
    }
    return { socket, ask };
  };
}

function tone(frequency, length) {
  const part = (wave) => Array.from({ length }, (_, index) => wave(2 * Math.PI * frequency * index));
  return { iq_real: part(Math.cos), iq_imag: part(Math.sin) };
}

test(
  "an existing client gets every command's fields",
  withBench(async (bench) => {
    const { ask } = (await connector(bench))();
    assert.equal((await ask({ command: "ping" })).status, "ok");
    const samples = tone(0.125, 4096);

    const psd = await ask({ command: "psd", ...samples, params: { fft_size: 512, overlap: 0.5, window: "hann" } });
    assert.deepEqual([psd.fft_size, psd.num_bins, placeOfPeak(psd.psd)], [512, 512, 256 + 64]);
    for (const command of ["wvd", "cwd"]) {
      const reply = await ask({ command, ...samples, params: { nfft: 128, num_time_points: null } });
      assert.deepEqual(reply.shape, [reply.time_axis.length, 128]);
      assert.equal(reply.freq_axis[placeOfPeak(reply[command][100])], 0.125);
    }
    const fam = await ask({ command: "fam", ...samples, params: { sample_rate: 2e6 } });
    const strongest = placeOfPeak(fam.cyclic_profile);
    assert.equal(fam.cyclic_freqs[strongest], 0);
    assert.equal(fam.spectral_freqs[placeOfPeak(fam.scf_magnitude[strongest])], 250e3);
    assert.equal((await ask({ command: "rf_dna", ...samples })).features.length, 180);
    assert.ok(Math.abs((await ask({ command: "cumulants", ...samples })).cum4 + 1) < 1e-4);

    assert.equal((await ask({ command: "psd" })).error, "Missing IQ data");
    assert.match((await ask({ command: "psd", ...samples, iq_real: [NaN] })).error, /NaN and Infinity as null/);
    assert.match((await ask({ command: "psd", ...samples, iq_real: new Float32Array(4) })).error, /Array\.from/);
    assert.equal((await ask({ command: "stats" })).requests_failed, 3);
  }),
);

test(
  "a client that gives up, reconnects and resends is answered",
  withBench(async (bench) => {
    const connect = await connector(bench);
    const request = { command: "wvd", ...tone(0.25, 4096) };
    const impatient = connect();
    await impatient.ask({ command: "ping" });
    await impatient.socket.send(JSON.stringify(request));
    impatient.socket.close();
    assert.deepEqual((await connect().ask(request)).shape, [960, 256]);
  }),
);

test(
  "typed arrays travel as frames",
  withBench(async (bench) => {
    const { ask } = (await connector(bench))();
    const { iq_real, iq_imag } = tone(-0.25, 2048);
    const samples = Float32Array.from(iq_real.flatMap((real, index) => [real, iq_imag[index]]));
    const { psd, frames } = await ask({ command: "psd", binary: true }, samples);
    assert.deepEqual(psd, { frame: 1, format: "rf32_le", shape: [1024] });
    assert.equal(placeOfPeak(new Float32Array(Uint8Array.from(frames[0]).buffer)), 256);
  }),
);
