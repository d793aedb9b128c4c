import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { needsBrowser, until, withBench } from "./harness.mjs";
import {
  button,
  CUDA_PROGRAM,
  colouredColumns,
  OPENCL_PIPELINE,
  open,
  picture,
  region,
  showView,
  waitForData,
  waitForStatus,
} from "./page.mjs";

const ENDLESS_RUN = ["run", "--serve", "--", OPENCL_PIPELINE, "--steps", 1_000_000, "--plant", "host-stall"];
const control = (page) => page.getByRole("complementary", { name: "Control" });

/** How many launches of `filter` the server has, by a search that has not been made before. */
async function launchesOfFilter(page) {
  const search = page.getByLabel("Search by name");
  await search.fill("no such name");
  await page.getByText("0 found", { exact: true }).waitFor();
  await search.fill("filter");
  return Number((await page.getByText(/^[\d,]+ found$/).innerText()).replace(/\D/g, ""));
}

test(
  "a live OpenCL program appears, hits a breakpoint, is held and continues",
  needsBrowser,
  withBench(async (bench) => {
    const page = await open(bench, (await bench.serve(ENDLESS_RUN)).url);
    await waitForStatus(page, "Live");
    await region(page, "Where the time goes").getByText("filter").waitFor();
    await showView(page, "Timeline");
    await waitForData(page.getByRole("img", { name: /^(Stream|Queue)/i }).first(), 5);

    await button(page, "Control").click();
    const rule = control(page).getByLabel("Rule", { exact: true });
    await rule.fill("kernel ~ ");
    await rule.press("Enter");
    await control(page).getByRole("alert").waitFor();
    await rule.fill('kernel ~ "filter"');
    await rule.press("Enter");

    await page.getByText(/^Process \d+ is held$/).waitFor();
    await waitForStatus(page, "Paused");
    await waitForData(picture(page, "opencl_pipeline"), 5);
    const held = region(control(page), "Held");
    await held.getByRole("list", { name: "Recent kernels" }).getByText("filter").first().waitFor();
    await held.getByText("Device memory").waitFor();
    await button(control(page), "Remove").click();
    const stillFor = async (ms) => {
      const before = await launchesOfFilter(page);
      await sleep(ms);
      return (await launchesOfFilter(page)) === before && before;
    };
    const launches = await until(() => stillFor(300));

    const place = page.getByText(/^before cl/);
    const first = await held.innerText();
    await place.waitFor();
    await button(page, "Step").click();
    await until(async () => (await held.innerText()) !== first);
    await page.getByText(/^Process \d+ is held$/).waitFor();
    assert.ok((await launchesOfFilter(page)) <= launches + 1);

    await button(page, "Continue").click();
    await held.waitFor({ state: "detached" });
    await waitForStatus(page, "Live");
    await until(async () => (await launchesOfFilter(page)) > launches + 3);

    await button(control(page), "Detach").click();
    await control(page).getByText("Not traced").waitFor();
    const detached = await until(() => stillFor(300));
    await button(control(page), "Attach").click();
    await until(async () => (await launchesOfFilter(page)) > detached);
  }),
);

test(
  "a probe kernel is launched from the page, and arrives",
  needsBrowser,
  withBench(async (bench) => {
    const page = await open(bench, (await bench.serve(["serve", "--incident-quota", 0])).url);
    await page.getByText("No program is traced").waitFor();
    await button(page, "Control").click();
    await button(page, "Launch a probe kernel…").click();
    await page.getByLabel("Size").fill("8");
    await button(page, "Launch").click();
    await page.getByRole("list", { name: "Launches" }).getByText("Done").waitFor();
    await button(page, "All").click();
    await waitForData(page.getByRole("img", { name: /^(Stream|Queue)/i }).first(), 1);
  }),
);

test(
  "an Xid is told and flagged, and a held CUDA program has its cuda-gdb command",
  needsBrowser,
  withBench(
    async (bench) => {
      const program = [CUDA_PROGRAM, "device", 0, "rate", 100, "name", "_Z4blurPf", "launches", 1_000_000];
      const { url } = await bench.serve(["run", "--serve", "--", ...program], { STAND_IN_READINGS: "xid=31:gpu=1" });
      const page = await open(bench, url);
      await region(page, "GPU 1").getByText("Xid 31: a program used an invalid address.").waitFor();
      await region(page, "Where the time goes").getByText("blur").waitFor();

      await showView(page, "Timeline");
      await button(page, "Control").click();
      await button(control(page), "Hold").first().click();
      await region(control(page), "Held")
        .getByText(/^cuda-gdb .*break _Z4blurPf/)
        .waitFor();

      await button(page, "All").click();
      const ruler = picture(page, "Time axis");
      await until(async () => {
        const x = (await colouredColumns(ruler)).indexOf(true);
        if (x >= 0) await ruler.hover({ position: { x: x + 4, y: 28 } });
        return page.getByText("Xid on GPU 1").isVisible();
      });
    },
    { gpus: 2 },
  ),
);
