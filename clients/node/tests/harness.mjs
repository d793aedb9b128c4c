// The client as its sources stand, and real services for it to call.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { bundleSource, PATIENCE_MS, ROOT, until, WARPGLASS } from "../../../web/tests/harness.mjs";

export * from "../../../web/tests/harness.mjs";

export const CLIENT = join(ROOT, "clients/node");

/** The exports of `warpglass` and of `warpglass/trpc`. */
export async function importClient() {
  const folder = mkdtempSync(join(tmpdir(), "warpglass-"));
  try {
    symlinkSync(join(CLIENT, "node_modules"), join(folder, "node_modules"));
    const outfile = join(folder, "client.mjs");
    const contents = 'export * from "./index.ts"; export * from "./trpc/router.ts";';
    await bundleSource({ stdin: { contents, resolveDir: join(CLIENT, "src") }, packages: "external", outfile });
    return await import(pathToFileURL(outfile));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A socket in the bench's folder: nothing else can be there, and a service that starts again finds it free. */
export const privateAddress = (bench) => `ipc://${join(bench.folder, "service.socket")}`;

/** `warpglass signal serve`, with its `address`. */
export async function startService(bench, { address = "tcp://127.0.0.1:0", flags = [] } = {}) {
  const service = bench.start([WARPGLASS, "signal", "serve", "--address", address, ...flags]);
  service.address = await until(() => {
    assert.equal(service.exitCode, null, service.err);
    return service.out.match(/^(\S+)\n/)?.[1];
  });
  return service;
}

export function closedWith(bench, client) {
  bench.defer(() => client.close());
  return client;
}

export const PATIENT = { timeoutMs: PATIENCE_MS, reconnectMs: PATIENCE_MS };

/** I, Q, I, Q. The frequency is in cycles per sample. */
export const tone = (frequency, length) =>
  Float32Array.from({ length: 2 * length }, (_, at) =>
    (at % 2 ? Math.sin : Math.cos)(2 * Math.PI * frequency * (at >> 1)),
  );

export const placeOfPeak = (values) => values.indexOf(Math.max(...values));
