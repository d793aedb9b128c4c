import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { DATA, importSource, needsBrowser, needsData, until, WARPGLASS, withBench } from "./harness.mjs";
import {
  addressKeys,
  button,
  colouredColumns,
  details,
  open,
  picture,
  recordH100,
  region,
  showView,
  waitForData,
} from "./page.mjs";

const needsBoth = { skip: needsBrowser.skip || needsData.skip };
const reportOn = async (bench, file) => JSON.parse((await bench.run([WARPGLASS, "report", "--json", file])).out);
const stretchesDrawn = async (canvas) =>
  (await colouredColumns(canvas)).filter((is, at, all) => is && !all[at - 1]).length;
const lengthOf = (pair) => pair.split(",").reduce((from, to) => to - from);

test(
  "an H100 recording is explored from its verdict to a kernel",
  needsBrowser,
  withBench(async (bench) => {
    const file = await recordH100(bench);
    const report = await reportOn(bench, file);
    const page = await open(bench, (await bench.serve(["serve", file])).url);
    await region(page, "Verdict").getByText(report.verdict).waitFor();
    assert.doesNotMatch(page.url(), /token/);

    await button(page, "Show evidence").first().click();
    const { view } = await addressKeys(page, () => page.url().includes("#timeline"));
    const [from, to] = view.split(",").map(Number);
    const { from_us, to_us } = report.findings[0].example;
    assert.ok(from < from_us * 1000 && to_us * 1000 < to && to - from < 5000 * (to_us - from_us), view);
    const stream = page.getByRole("img", { name: /^Stream/ }).first();
    await waitForData(stream);
    await waitForData(picture(page, "Idle, by cause"), 1);

    const [top] = report.kernels;
    await page.getByLabel("Search by name").fill(top.name.slice(0, 1000));
    await page.getByText(`${top.count.toLocaleString("en-US")} found`).waitFor();
    await page.keyboard.press("Enter");
    await region(details(page), "Kernel").getByText("Grid").waitFor();
    await region(details(page), "All launches").getByText(top.count.toLocaleString("en-US"), { exact: true }).waitFor();
    const kernel = await region(details(page), "Kernel").innerText();

    await page.keyboard.press("Escape");
    await page.keyboard.press("f");
    await page.keyboard.press("Escape");
    await region(details(page), "Verdict").waitFor();
    await waitForData(stream, 400);
    await stream.click();
    await region(details(page), "Kernel").waitFor();
    assert.equal(await region(details(page), "Kernel").innerText(), kernel);

    await addressKeys(page, (keys) => keys.span && !keys.search);
    await page.reload();
    assert.equal(await region(details(page), "Kernel").innerText(), kernel);
    await region(details(page), "Launch")
      .getByRole("button", { name: /Launch/ })
      .click();
    await region(details(page), "Launched").waitFor();

    await page.keyboard.press("0");
    const box = await stream.boundingBox();
    await page.mouse.move(box.x + box.width * 0.25, box.y + 10);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width * 0.75, box.y + 10, { steps: 3 });
    await page.mouse.up();
    await region(details(page), "Selection").waitFor();
    await region(details(page), "Verdict").waitFor();
    const whole = await addressKeys(
      page,
      (keys) => keys.select && Math.abs(lengthOf(keys.select) / lengthOf(keys.view) - 0.5) < 0.01,
    );
    await page.keyboard.press("w");
    await addressKeys(page, (keys) => lengthOf(keys.view) < lengthOf(whole.view));
  }),
);

test(
  "counters fill the Compute and Tensor views, and two recordings are compared",
  needsBoth,
  withBench(async (bench) => {
    const files = ["slow", "fixed"].map((name) => join(DATA, `recordings/fp32-training/${name}.trace.json.gz`));
    const page = await open(bench, (await bench.serve(["serve", ...files])).url);
    await showView(page, "Compute");
    for (const title of ["SM activity", "FP32 rate", "Memory bandwidth", "Temperature"]) {
      await waitForData(picture(page, `${title} over time`));
    }
    await page.getByRole("img", { name: /^Roofline of \d+ kernels/ }).waitFor();
    assert.match(
      await page.getByRole("table", { name: "Kernels" }).getByRole("row").nth(1).innerText(),
      /xmma_gemm.*compute/s,
    );

    await showView(page, "Tensor");
    assert.match(
      await page.getByRole("table", { name: "Matrix kernels" }).getByRole("row").nth(1).innerText(),
      /Ordinary\s+FP32\s+128×128×8/,
    );
    await waitForData(picture(page, "Activity of each pipe over time"));
    await button(page, "Surface").click();
    await waitForData(picture(page, "Activity of each pipe over time, as a surface"));

    await showView(page, "Memory");
    await waitForData(picture(page, "Memory in use over time"));
    await page.getByRole("table", { name: "Allocations" }).waitFor();

    await showView(page, "Compare");
    const { speedup } = JSON.parse((await bench.run([WARPGLASS, "diff", "--json", ...files])).out);
    await page.getByText(`B is ${speedup.toFixed(1)} times faster than A.`).waitFor();
    await waitForData(picture(page, "The device's work in A and in B"), 500);

    await showView(page, "Overview");
    await button(page, "B").click();
    await region(page, "Verdict")
      .getByText((await reportOn(bench, files[1])).verdict)
      .waitFor();
  }),
);

const MARKUP = `</script><img src=x onerror="document.title='broken'"><!--`;

function writeTraceWithMarkup(bench) {
  const kernel = (step) => ({
    ph: "X",
    cat: "kernel",
    name: MARKUP,
    pid: 0,
    tid: 7,
    ts: 1000 * step,
    dur: 300,
    args: { device: 0, stream: 7 },
  });
  const file = "<b>&amp;'.json";
  const trace = {
    deviceProperties: [{ id: 0, name: MARKUP }],
    traceEvents: Array.from({ length: 20 }, (_, step) => kernel(step)),
  };
  writeFileSync(join(bench.folder, file), JSON.stringify(trace));
  return file;
}

async function assertNamesAreText(page, file) {
  for (const view of ["Overview", "Timeline", "Compute"]) {
    await showView(page, view);
    await page.getByText(MARKUP).first().waitFor();
    assert.equal(await page.locator("img").count(), 0);
  }
  assert.equal(await page.title(), `${file} - warpglass`);
}

test(
  "names stay text, and what is absent is explained",
  needsBrowser,
  withBench(async (bench) => {
    const file = writeTraceWithMarkup(bench);
    const page = await open(bench, (await bench.serve(["serve", file])).url);
    await assertNamesAreText(page, file);
    await region(page, "SM activity").getByText("No hardware counters were sampled").waitFor();
    const reasons = {
      Tensor: "has no matrix kernels",
      Training: "did not log its training",
      Memory: "has no copies",
      Compare: "only one recording",
    };
    for (const [view, reason] of Object.entries(reasons)) {
      await showView(page, view);
      await page.getByText(reason).waitFor();
    }

    await page.setViewportSize({ width: 390, height: 800 });
    await showView(page, "Timeline");
    for (const part of [button(page, "Share"), button(page, "Compare"), picture(page, "Stream 7"), details(page)]) {
      const { x, width } = await part.boundingBox();
      assert.ok(x >= 0 && x + width <= 390, `${part} is not within a phone's screen`);
    }
  }),
);

test(
  "the HTML report works alone, and asks for nothing",
  needsBrowser,
  withBench(async (bench) => {
    const file = writeTraceWithMarkup(bench);
    await bench.run([WARPGLASS, "report", file, "--html", "report.html"]);
    const page = await bench.page({ offline: true });
    const asked = [];
    page.on("request", (request) => request.url().startsWith("data:") || asked.push(request.url()));
    const address = pathToFileURL(join(bench.folder, "report.html")).href;
    await page.goto(address);
    await region(page, "Verdict")
      .getByText((await reportOn(bench, file)).verdict)
      .waitFor();
    await assertNamesAreText(page, file);

    await showView(page, "Timeline");
    const stream = picture(page, "Stream 7");
    await until(async () => (await stretchesDrawn(stream)) === 20);
    await stream.click({ position: { x: 10, y: 10 } });
    await region(details(page), "Kernel").getByText("300 µs").waitFor();
    assert.deepEqual(asked, [address]);
  }),
);

test(
  "the HTML report of a long recording says where it has only a summary",
  needsBrowser,
  withBench(async (bench) => {
    // Seven minutes, with a stall near the start.
    const kernels = Array.from({ length: 420_000 }, (_, at) => {
      const ts = 1000 * at + (at > 5000 ? 2e6 : 0);
      return `{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":${ts},"dur":400,"args":{"device":0,"stream":7}}`;
    });
    writeFileSync(join(bench.folder, "long.json"), `{"traceEvents":[${kernels}]}`);
    await bench.run([WARPGLASS, "report", "long.json", "--html", "long.html"]);
    const address = `${pathToFileURL(join(bench.folder, "long.html"))}#timeline?view=421000000000,421020000000&search=k`;
    const page = await open(bench, address);
    const notice = page.getByText("Only a summary of this time is in the file");
    await notice.waitFor();
    await page.getByText(/^[\d,]+ found in what is kept$/).waitFor();

    await button(page, "Go to a part that is kept").click();
    await notice.waitFor({ state: "detached" });
    await until(async () => [20, 21].includes(await stretchesDrawn(picture(page, "Stream 7"))));
  }),
);

test(
  "the page shortens a real run's kernel names as the text report does",
  withBench(async (bench) => {
    const { shortKernelName } = await importSource("src/data/names.ts");
    const file = await recordH100(bench);
    const { out } = await bench.run([WARPGLASS, "report", file]);
    for (const { name } of (await reportOn(bench, file)).kernels.slice(0, 10)) {
      assert.ok(out.includes(`  ${shortKernelName(name).slice(0, 36)}`), name);
    }
  }),
);
