// The page of `chart --serve`, and the Dash component.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BUILD, importSource, needsBrowser, PYTHON, ROOT, until, withBench } from "./harness.mjs";

const hasDash = spawnSync(PYTHON, ["-c", "import importlib.util as u; assert u.find_spec('dash')"]).status === 0;
const needsDash = { skip: needsBrowser.skip || (!hasDash && `${PYTHON} lacks dash`) };

function recordedFeed(count) {
  const lines = Array.from({ length: count }, (_, id) => {
    const time = new Date(Date.UTC(2024, 0, 31) + 250 * id).toISOString();
    const price = (100 + 3 * Math.sin(id / 90) + Math.sin(id * 1.7) / 3).toFixed(2);
    return JSON.stringify({ type: "match", product_id: "AAA-USD", trade_id: id, time, price, size: `${1 + (id % 7)}` });
  });
  return lines.join("\n");
}

const layoutOf = (canvas) =>
  canvas.evaluate(({ dataset }) => Object.fromEntries(Object.entries(dataset).map(([name, text]) => [name, +text])));
const pixelsOf = (canvas) => canvas.evaluate((element) => element.toDataURL());
const cornerOf = (canvas) => canvas.evaluate((element) => element.getContext("2d").getImageData(1, 1, 1, 1).data[0]);

async function layoutWhere(canvas, holds) {
  return until(async () => {
    const layout = await layoutOf(canvas);
    return layout.frames > 0 && holds(layout) && layout;
  });
}

async function changesPicture(canvas, act) {
  const before = await pixelsOf(canvas);
  await act();
  await until(async () => (await pixelsOf(canvas)) !== before);
}

test("a view keeps candles in sight, and zooms about the pointer", async () => {
  const { panned, zoomed } = await importSource("market/span.ts");
  assert.deepEqual(panned({ from: 0, to: 50 }, -1000, 200), { from: -48, to: 2 });
  assert.deepEqual(panned({ from: 0, to: 50 }, 1000, 200), { from: 198, to: 248 });
  assert.deepEqual(zoomed({ from: 0, to: 100 }, 0.5, 0.2, 200), { from: 10, to: 60 });
  assert.deepEqual(zoomed({ from: 0, to: 100 }, 1e-9, 0, 200), { from: 0, to: 5 });
});

test(
  "the live page pans, zooms, has a crosshair, and says when its server has gone",
  needsBrowser,
  withBench(async (bench) => {
    writeFileSync(join(bench.folder, "feed"), recordedFeed(2000));
    const served = await bench.serve(["chart", "--replay", "feed", "--serve", "--speed", 0, "--title", "<i>A</i>"]);
    const page = await bench.page({ deviceScaleFactor: 2 });
    await page.goto(served.url);
    const canvas = page.locator("canvas");
    const first = await layoutWhere(canvas, ({ candles }) => candles === 500);
    assert.equal(await page.title(), "<i>A</i> - warpglass");
    assert.ok(!page.url().includes("token"));
    assert.equal(await canvas.evaluate((element) => element.width), 2 * 1366);

    await changesPicture(canvas, () => page.mouse.move(600, 300));
    await page.mouse.down();
    await page.mouse.move(1000, 300, { steps: 4 });
    await page.mouse.up();
    const by = (400 * (first.to - first.from)) / first.width;
    const moved = await layoutWhere(canvas, ({ from }) => Math.abs(from - (first.from - by)) < 0.01);
    await page.mouse.wheel(0, -400);
    const near = await layoutWhere(canvas, ({ from, to }) => to - from < (moved.to - moved.from) / 1.2);
    assert.ok(near.from > moved.from && near.to < moved.to);

    await changesPicture(canvas, () => page.getByText("Bollinger 20").click());
    await page.getByText("Latest").click();
    await layoutWhere(canvas, ({ from }) => from === first.from);
    await page.getByText("Theme").click();
    await until(async () => (await cornerOf(canvas)) === 255);
    await page.setViewportSize({ width: 500, height: 400 });
    await until(() => canvas.evaluate((element) => element.width === 1000));
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save image").click()]);
    assert.equal(readFileSync(await download.path()).readUInt32BE(16), 1000);

    served.kill("SIGINT");
    assert.equal(await served.status, 0);
    await page.getByText("No connection").waitFor();
  }),
);

test(
  "the live page follows a replay as it plays",
  needsBrowser,
  withBench(async (bench) => {
    writeFileSync(join(bench.folder, "feed"), recordedFeed(20_000));
    const page = await bench.page();
    await page.goto((await bench.serve(["chart", "--replay", "feed", "--serve", "--speed", 20, "--last", 10])).url);
    const canvas = page.locator("canvas");
    const first = await layoutWhere(canvas, ({ candles }) => candles > 10);
    const later = await layoutWhere(
      canvas,
      ({ candles, frames }) => candles > first.candles + 5 && frames > first.frames,
    );
    assert.ok(later.from > first.from && later.to >= later.candles - 1);
  }),
);

test(
  "Dash shows several charts, which go on across pages",
  needsDash,
  withBench(async (bench) => {
    const app = bench.start([PYTHON, "-B", join(ROOT, "tests/programs/dash_app.py")], {
      PYTHONPATH: join(BUILD, "lib/warpglass/python"),
    });
    const url = await until(() => {
      assert.equal(app.exitCode, null, app.err);
      return app.out.match(/^(http\S+)\n/)?.[1];
    });
    const page = await bench.page();
    const sockets = [];
    page.on("websocket", (socket) => sockets.push(socket));
    const expectOpen = (count) => until(() => sockets.filter((socket) => !socket.isClosed()).length === count);
    const [first, second, third] = ["#first", ".second", "#third"].map((host) => page.locator(`${host} canvas`));
    const expectCandles = (canvas, count) => layoutWhere(canvas, ({ candles }) => candles === count);

    await page.goto(url);
    await expectCandles(first, 100);
    await expectCandles(second, 200);
    assert.deepEqual([(await cornerOf(first)) < 50, await cornerOf(second)], [true, 255]);
    await page.click("#trade");
    await expectCandles(first, 101);
    await changesPicture(first, () => page.click("#average"));
    assert.equal((await layoutOf(second)).candles, 200);

    await page.getByText("Other").click();
    await expectCandles(third, 1);
    await expectOpen(1);
    await page.click("#trade");
    await expectCandles(third, 2);

    await page.getByText("Home").click();
    await expectCandles(first, 102);
    await expectCandles(second, 200);
    await expectOpen(2);
  }),
);
