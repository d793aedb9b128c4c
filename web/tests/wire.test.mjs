// The client of src/wire against the real server, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { needsBrowser, ROOT, WARPGLASS, withBench } from "./harness.mjs";

const bundle = await build({
  entryPoints: [join(ROOT, "web/src/wire/index.ts")],
  bundle: true,
  globalName: "wire",
  write: false,
});

async function pageWithClient(bench, address) {
  const page = await bench.page();
  await page.goto(address);
  await page.evaluate(`${bundle.outputFiles[0].text}; globalThis.wire = wire; 0`);
  return page;
}

test(
  "across a dropped connection, every batch arrives once and in order, and a request is still answered",
  needsBrowser,
  withBench(async (bench) => {
    const { url } = await bench.serve(["run", "--serve", "--", "sh", "-c", "while :; do sleep 1; done"]);
    const page = await pageWithClient(bench, url);
    const { sequences, states, answers } = await page.evaluate(async () => {
      const feed = wire.openFeed();
      const seen = { sequences: [], states: [] };
      const batches = (count) =>
        new Promise((resolve) => {
          const goal = seen.sequences.length + count;
          feed.on("rows", () => seen.sequences.length >= goal && resolve());
        });
      feed.on("rows", ({ sequence }) => seen.sequences.push(sequence));
      feed.on("connection", ({ state }) => seen.states.push(state));
      feed.subscribe({ channels: ["telemetry", "profiler"] });
      await batches(3);
      feed.pauseMs = 700;
      feed.socket.close();
      const latest = async () => (await feed.ask("history", { from: 0, to: 1e12, pixels: 100 })).sequence;
      const meanwhile = await latest();
      await batches(10);
      return { ...seen, answers: [meanwhile, await latest()] };
    });
    assert.deepEqual(states, ["open", "reconnecting", "open"]);
    assert.deepEqual(
      sequences,
      sequences.map((_, at) => sequences[0] + at),
    );
    assert.ok(answers[0] >= sequences[2] && answers[1] > sequences[3]);
  }),
);

// In the page. Ids are the same, since both come from one catalog.
async function askAbout() {
  const feed = wire.openFeed();
  const found = await feed.ask("search", { text: "E", limit: 40, from: 1e6 });
  const kernel = found.spans.find(({ kind }) => kind === "kernel");
  const whole = { from: 0, to: feed.hello.extent.to + 1 };
  const close = { from: kernel.start_ns - 1e5, to: kernel.start_ns + 1e5, pixels: 1000 };
  const details = await feed.ask("span", { track: kernel.track, at: kernel.start_ns });
  const { rows } = await feed.ask("history", close);
  const plain = (value) => JSON.parse(JSON.stringify(value, (key, part) => (key === "link" ? undefined : part)));
  return plain({
    count: found.count,
    starts: found.spans.map(({ start_ns }) => start_ns),
    details: [details.span, details.launch, details.within, feed.catalog.shapes.get(details.span.shape)],
    readings: details.readings.map(({ series, mean }) => [series, mean.toPrecision(9)]),
    spans: rows.spans.map((block) => [
      block.track,
      [...block.start],
      [...block.name].map((id) => feed.catalog.text(id)),
    ]),
    samples: rows.samples.map((block) => [[...block.start], [...block.values].map(([id, all]) => [id, [...all]])]),
    idle: (await feed.ask("idle", close)).rows.idle.map((block) => [[...block.start], [...block.cause]]),
    verdict: (await feed.ask("report", whole)).report.verdict,
  });
}

test(
  "an HTML report answers as the server does",
  needsBrowser,
  withBench(async (bench) => {
    const recording = join(ROOT, "tests/fixtures/format-1.warp");
    await bench.run([WARPGLASS, "report", recording, "--html", "report.html"]);
    const served = await pageWithClient(bench, (await bench.serve(["serve", recording])).url);
    const alone = await pageWithClient(bench, pathToFileURL(join(bench.folder, "report.html")).href);
    const expected = await served.evaluate(askAbout);
    assert.ok(expected.spans.length > 0 && expected.samples.length > 0 && expected.readings.length > 0);
    assert.deepEqual(await alone.evaluate(askAbout), expected);
  }),
);
