import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { needsBrowser, PYTHON, ROOT, until, withBench } from "./harness.mjs";
import { button, open, picture, region, showView, waitForData, waitForStatus } from "./page.mjs";

const hasTorch = spawnSync(PYTHON, ["-c", "import importlib.util as u; exit(not u.find_spec('torch'))"]).status === 0;

test(
  "a PyTorch training run fills the Training view",
  { skip: needsBrowser.skip || (!hasTorch && `${PYTHON} has no torch`) },
  withBench(async (bench) => {
    const train = [PYTHON, join(ROOT, "examples/train_watched.py"), "--steps", 600];
    const run = await bench.serve(["run", "--serve", "--keep-serving", "--", ...train], { OMP_NUM_THREADS: "1" });
    const page = await open(bench, run.url);
    await showView(page, "Training");
    await region(page, "Network").getByText("SpiralNet: 14 layers").waitFor();
    await waitForStatus(page, "Ended");
    await button(page, "All").click();

    for (const title of ["Loss", "Accuracy", "Learning rate", "Gradient norm"]) {
      await waitForData(picture(page, `${title} over time`), 1);
    }
    await waitForData(picture(page, "Gradient of each layer over time"), 1);
    await page.getByLabel("Step").getByText("600").waitFor();
    const printed = Number(run.out.match(/loss ([\d.]+)/)[1]);
    const shown = async () => Number(await region(page, "Loss").locator(".legend b").innerText());
    await until(async () => Math.abs((await shown()) / printed - 1) < 0.006);

    const head = page.getByRole("table", { name: "Layers" }).getByRole("row").last();
    const [name, shape, parameters, ...readings] = await head.getByRole("cell").allInnerTexts();
    assert.deepEqual([name, shape, parameters], ["head Linear", "256×5", "325"]);
    assert.equal(readings.filter((text) => Number(text) > 0).length, 3, readings.join());
    assert.ok((await page.locator(".network .skip").count()) >= 3, "each block has a connection round it");
    await head.click();
    await waitForData(picture(page, "Weight change of head over time"), 1);
  }),
);
