// What the tests of the dashboard do with a page.

import { join } from "node:path";
import { BUILD, ROOT, until, WARPGLASS } from "./harness.mjs";

export const CUDA_PROGRAM = join(BUILD, "testing/cuda_program");
export const OPENCL_PIPELINE = join(BUILD, "examples/opencl_pipeline");

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const region = (within, name) => within.getByRole("region", { name, exact: true });
export const picture = (within, name) => within.getByRole("img", { name, exact: true });
export const details = (page) => page.getByRole("complementary", { name: "Details" });
export const showView = (page, name) => button(page.getByRole("navigation"), name).click();
export const waitForStatus = (page, word) => page.getByLabel("Status").getByText(word, { exact: true }).waitFor();

export async function open(bench, url, options) {
  const page = await bench.page(options);
  await page.goto(url);
  return page;
}

/** The keys of the address after its #, once `isReady` holds for them. */
export const addressKeys = (page, isReady) =>
  until(() => {
    const keys = Object.fromEntries(new URLSearchParams(page.url().split("#")[1]?.split("?")[1]));
    return isReady(keys) && keys;
  });

/** For each column of a canvas, whether data is drawn there. Data has a hue, and grids and text are grey. */
export const colouredColumns = (canvas) =>
  canvas.evaluate((element) => {
    const { width, height, data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    const columns = new Array(width).fill(false);
    for (let pixel = 0; pixel < width * height; pixel++) {
      const [red, green, blue, alpha] = data.subarray(4 * pixel, 4 * pixel + 4);
      if (alpha > 30 && Math.max(red, green, blue) - Math.min(red, green, blue) > 50) columns[pixel % width] = true;
    }
    return columns;
  });

export async function waitForData(canvas, least = 20) {
  await until(async () => {
    // What is off screen is not drawn.
    await canvas.evaluate((element) => element.scrollIntoView({ block: "nearest" }));
    return (await colouredColumns(canvas)).filter(Boolean).length >= least;
  });
}

/** Makes h100.warp from what CUPTI delivered on an H100, for a training run that uploads from pageable memory. */
export async function recordH100(bench) {
  const replay = [CUDA_PROGRAM, "replay", join(ROOT, "tests/fixtures/h100/pageable-upload.cupti.xz")];
  await bench.run([WARPGLASS, "run", "-o", "h100.warp", "--counter-rate", 0, "--", ...replay], { STAND_IN_GPUS: "1" });
  return "h100.warp";
}
