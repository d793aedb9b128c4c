// Serves a recording with build/bin/warpglass, and saves the page as it looks at an address.

import { resolve } from "node:path";
import { withBench } from "../tests/harness.mjs";
import { open, region } from "../tests/page.mjs";

const WINDOW = { viewport: { width: 1320, height: 628 }, deviceScaleFactor: 2, colorScheme: "dark" };
const SETTLING_MS = 3000;

const [recording, fragment, path] = process.argv.slice(2);
if (!path) {
  console.error("Usage: node screenshot.mjs RECORDING '#timeline?view=FROM,TO' OUT.png");
  process.exit(2);
}

await withBench(async (bench) => {
  const { url } = await bench.serve(["serve", resolve(recording)]);
  const page = await open(bench, url + fragment, WINDOW);
  await region(page, "Verdict").waitFor();
  // Over the ruler, the pointer gives the cursor and no tooltip.
  await page.mouse.move(WINDOW.viewport.width * 0.26, 100);
  await page.waitForTimeout(SETTLING_MS);
  await page.screenshot({ path });
})();
