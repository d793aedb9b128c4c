// Usage: node screenshot.mjs RECORDING OUT.png. Serves a recording with build/bin/warpglass, follows its first
// finding to the timeline, and saves the window.

import { resolve } from "node:path";
import { withBench } from "../tests/harness.mjs";
import { button, open, waitForData } from "../tests/page.mjs";

const [recording, path] = process.argv.slice(2).map((name) => resolve(name));
if (!path) {
  console.error("Usage: node screenshot.mjs RECORDING OUT.png");
  process.exit(2);
}

await withBench(async (bench) => {
  const { url } = await bench.serve(["serve", recording]);
  const page = await open(bench, url, {
    viewport: { width: 1440, height: 720 },
    deviceScaleFactor: 1.5,
    colorScheme: "dark",
  });
  await button(page, "Show evidence").first().click();
  await page.mouse.move(0, 0);
  await waitForData(page.getByRole("img", { name: /^Stream/ }).first());
  await page.waitForTimeout(1500);
  await page.screenshot({ path });
})();
