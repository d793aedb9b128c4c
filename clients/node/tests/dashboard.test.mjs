import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { closedWith, importClient, PATIENCE_MS, ROOT, until, WARPGLASS, withBench } from "./harness.mjs";

const { connectDashboard, SPAN_KINDS } = await importClient();

const RECORDING = join(ROOT, "tests/fixtures/format-1.warp");

const connect = async (bench, url, options) =>
  closedWith(bench, await connectDashboard(url, { timeoutMs: PATIENCE_MS, ...options }));

test(
  "a recording's kernels are those of its report",
  withBench(async (bench) => {
    const { kernels } = JSON.parse((await bench.run([WARPGLASS, "report", RECORDING, "--json"])).out);
    const feed = await connect(bench, (await bench.serve(["serve", RECORDING])).url);
    assert.equal(feed.hello.mode, "file");
    assert.ok(feed.catalog.devices.size > 0);

    const [top] = kernels;
    const found = await feed.ask("search", { text: top.name.slice(0, 1000) });
    assert.equal(found.count, top.count);
    const [{ start_ns, track }] = found.spans;
    const { rows } = await feed.ask("history", { from: start_ns, to: start_ns + 100, pixels: 100, tracks: [track] });
    const [spans] = rows.spans;
    const row = spans.start.indexOf(start_ns);
    assert.deepEqual([SPAN_KINDS[spans.kind[row]], feed.catalog.text(spans.name[row])], ["kernel", top.name]);

    await assert.rejects(feed.ask("history", { from: 0, to: 1, pixels: 0 }), {
      code: "bad-message",
      message: /pixels/,
    });
    const controller = new AbortController();
    const abandoned = feed.ask("report", feed.hello.extent, { signal: controller.signal });
    controller.abort();
    await assert.rejects(abandoned, { name: "AbortError" });
    feed.close();
    await assert.rejects(feed.ask("diff", {}), { code: "disconnected" });
  }),
);

test(
  "a call that failed is a fault, and a query that is not ready is not",
  withBench(async (bench) => {
    const path = join(bench.folder, "trace.json");
    await bench.run([WARPGLASS, "export", RECORDING, "-o", path]);
    const trace = JSON.parse(readFileSync(path, "utf8"));
    const [query, failure] = trace.traceEvents.filter(({ name }) => name === "cuLaunchKernel");
    [query.args.status, failure.args.status] = [600, 700];
    writeFileSync(path, JSON.stringify(trace));

    const feed = await connect(bench, (await bench.serve(["serve", path])).url);
    const { faults } = await feed.ask("faults", feed.hello.extent);
    assert.deepEqual(
      faults.map(({ text }) => text),
      ["cuLaunchKernel failed with code 700"],
    );
    const { rows } = await feed.ask("history", { ...feed.hello.extent, pixels: 8192 });
    assert.deepEqual(
      rows.spans.flatMap(({ status }) => [...status].filter(Boolean)),
      [700],
    );
  }),
);

test(
  "live rows and health come, and none is lost with the connection",
  withBench(
    async (bench) => {
      const feed = await connect(bench, (await bench.serve(["serve", "--incident-quota", 0])).url);
      const [sequences, states] = [[], []];
      let health;
      feed.on("rows", ({ sequence }) => sequences.push(sequence));
      feed.on("connection", ({ state }) => states.push(state));
      feed.on("health", (notice) => ({ health } = notice));
      feed.subscribe({ channels: ["telemetry"] });
      await until(() => health?.devices[0]?.name.includes("H100") && sequences.length > 0);
      feed.socket.close();
      await until(() => states.length === 2);
      const count = sequences.length;
      await until(() => sequences.length > count);
      assert.deepEqual(states, ["reconnecting", "open"]);
      assert.deepEqual(
        sequences,
        sequences.map((_, at) => sequences[0] + at),
      );
    },
    { gpus: 1 },
  ),
);

test(
  "a connection that breaks before its first rows is followed by a gap",
  withBench(async (bench) => {
    const feed = await connect(bench, (await bench.serve(["serve", "--incident-quota", 0])).url);
    const cutAt = feed.hello.extent.to;
    let gap;
    feed.on("gap", (range) => (gap = range));
    feed.subscribe({ channels: ["telemetry"] });
    feed.socket.close();
    const { from, to } = await until(() => gap);
    assert.ok(from <= cutAt && to > cutAt);
  }),
);

test(
  "a first connection that fails says why",
  withBench(async (bench) => {
    const server = await bench.serve(["serve", RECORDING]);
    await assert.rejects(connect(bench, server.url, { token: "wrong" }), { code: "forbidden", message: /token/ });
    await assert.rejects(connect(bench, server.url, { recording: 5 }), /HTTP 404/);

    const silent = createServer((socket) => socket.resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    bench.defer(() => silent.close());
    const address = `http://127.0.0.1:${silent.address().port}/`;
    await assert.rejects(connect(bench, address, { timeoutMs: 50 }), { code: "disconnected", message: /50 ms/ });
    silent.on("connection", (socket) => socket.destroy());
    await assert.rejects(connect(bench, address), { code: "disconnected", message: /^Cannot connect to warpglass/ });
  }),
);
