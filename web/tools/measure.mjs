// Usage: node measure.mjs URL. Prints, as JSON, how fast the page at that address starts and draws.

import { withBench } from "../tests/harness.mjs";
import { showView } from "../tests/page.mjs";

const SECONDS = 5;
const LOADS = 5;
// Long enough for the view of ten seconds to have filled.
const FILLED_MS = 11_000;

/** Runs in the page before its own script: notes the script time of each frame, or null if it drew nothing. */
function watchFrames() {
  const request = requestAnimationFrame;
  const clear = CanvasRenderingContext2D.prototype.clearRect;
  let hasDrawn = false;
  globalThis.frameCosts = [];
  CanvasRenderingContext2D.prototype.clearRect = function (...area) {
    hasDrawn = true;
    globalThis.firstDrawnMs ??= performance.now();
    clear.apply(this, area);
  };
  globalThis.requestAnimationFrame = (work) =>
    request((time) => {
      const start = performance.now();
      hasDrawn = false;
      work(time);
      globalThis.frameCosts.push(hasDrawn ? performance.now() - start : null);
    });
}

const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];

async function measureFrames(page) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("Performance.enable");
  const read = async () =>
    Object.fromEntries((await browser.send("Performance.getMetrics")).metrics.map(({ name, value }) => [name, value]));
  await page.waitForTimeout(1500);
  await page.evaluate(() => globalThis.frameCosts.splice(0));
  const before = await read();
  await page.waitForTimeout(SECONDS * 1000);
  const [frames, after] = [await page.evaluate(() => globalThis.frameCosts), await read()];
  const costs = frames.filter((cost) => cost !== null);
  const seconds = after.Timestamp - before.Timestamp;
  return {
    frames_per_second: frames.length / seconds,
    // A narrow chart is drawn again only when it has moved by a pixel.
    drawn_per_second: costs.length / seconds,
    // All script, with the decoding of messages, over the frames drawn.
    script_ms: (1000 * (after.ScriptDuration - before.ScriptDuration)) / costs.length,
    drawing_p99_ms: quantile(costs, 0.99),
  };
}

/** The most that this browser gives on this machine: one canvas as large as the window, cleared in each frame. */
function clearForEver() {
  const canvas = Object.assign(document.createElement("canvas"), { width: innerWidth, height: innerHeight });
  const pen = document.body.appendChild(canvas).getContext("2d");
  const draw = (time) => {
    pen.clearRect(0, 0, innerWidth, innerHeight);
    pen.fillRect(time % innerWidth, 0, 1, innerHeight);
    requestAnimationFrame(draw);
  };
  requestAnimationFrame(draw);
}

await withBench(async (bench) => {
  const started = performance.now();
  const figures = {};
  const blank = await bench.page();
  await blank.evaluate(watchFrames);
  await blank.evaluate(clearForEver);
  figures.blank = await measureFrames(blank);
  await blank.close();

  const loads = [];
  let page;
  while (loads.length < LOADS) {
    await page?.close();
    page = await bench.page();
    await page.addInitScript(watchFrames);
    await page.goto(process.argv[2]);
    await page.waitForFunction(
      () => globalThis.firstDrawnMs && performance.getEntriesByName("first-contentful-paint")[0],
    );
    loads.push(
      await page.evaluate(() => [
        performance.getEntriesByName("first-contentful-paint")[0].startTime,
        globalThis.firstDrawnMs,
      ]),
    );
  }
  figures.first_paint_ms = quantile(
    loads.map(([paint]) => paint),
    0.5,
  );
  figures.first_chart_ms = quantile(
    loads.map(([, chart]) => chart),
    0.5,
  );

  await page.waitForTimeout(Math.max(0, FILLED_MS - (performance.now() - started)));
  for (const view of ["Overview", "Timeline", "Compute"]) {
    await showView(page, view);
    figures[view] = { ...(await measureFrames(page)), status: await page.getByLabel("Status").innerText() };
  }
  console.log(JSON.stringify(figures));
})();
