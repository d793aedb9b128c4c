// The Signal view, on a capture whose bursts are known.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needsBrowser, until, withBench } from "./harness.mjs";

const SAMPLES = 200_000;

/** In 200 ms at 1 MS/s: QPSK of 50 kBd at +200 kHz from 20 ms, and BPSK of 25 kBd at -250 kHz from 120 ms. */
function twoBursts() {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const gaussian = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const parts = Float32Array.from({ length: 2 * SAMPLES }, () => 0.02 * gaussian());
  const pulse = (t) =>
    (Math.sin(Math.PI * t * 0.65) + 1.4 * t * Math.cos(Math.PI * t * 1.35)) / (Math.PI * t * (1 - (1.4 * t) ** 2));
  for (const [start, symbols, period, carrier, order] of [
    [20_000, 4000, 20, 0.2, 4],
    [120_000, 1500, 40, -0.25, 2],
  ]) {
    for (let symbol = 0; symbol < symbols; symbol++) {
      const phase = Math.floor(random() * order) / order;
      for (let offset = -6 * period; offset <= 6 * period; offset++) {
        const at = start + symbol * period + offset;
        const [size, angle] = [0.05 * order * pulse(offset / period + 1e-6), 2 * Math.PI * (phase + carrier * at)];
        parts[2 * at] += size * Math.cos(angle);
        parts[2 * at + 1] += size * Math.sin(angle);
      }
    }
  }
  return parts;
}

async function open(bench, name, samples, ...flags) {
  writeFileSync(join(bench.folder, name), samples);
  const server = await bench.serve(["serve", name, ...flags]);
  const page = await bench.page({ viewport: { width: 1366, height: 1100 } });
  await page.goto(server.url);
  return { page, server, card: (title) => page.getByRole("region", { name: title, exact: true }) };
}

const settled = (page) => until(async () => (await page.locator('[aria-busy="false"]').count()) === 5);

/** How many of a canvas's pixels have a colour, as axes and labels do not. */
const colouredPixels = (card) =>
  card.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let coloured = 0;
    for (let at = 0; at < data.length; at += 4) coloured += data[at + 3] > 0 && Math.abs(data[at] - data[at + 2]) > 40;
    return coloured;
  });

test(
  "bursts are listed, drawn and analysed, and any region can be selected",
  needsBrowser,
  withBench(async (bench) => {
    const { page, card, server } = await open(bench, "<i>two_433.92M_1000k.cf32", twoBursts());
    const selected = async (pattern) => {
      await card("Selection").filter({ hasText: pattern }).waitFor();
      await settled(page);
    };
    await selected(/QPSK.*50\.0 kBd/);
    assert.match(await page.locator("body").innerText(), /<i>two_.*tuned to 433\.92 MHz/s);
    assert.equal(await card("Bursts").locator("tbody tr").count(), 2);
    for (const title of [
      "Waterfall",
      "Power spectral density",
      "Constellation",
      "Wigner-Ville",
      "Spectral correlation",
    ]) {
      await until(async () => (await colouredPixels(card(title))) > 100);
    }

    const box = await card("Waterfall").locator("canvas").boundingBox();
    const placeOf = (ms, kHz) => [
      box.x + 68 + ((box.width - 80) * ms) / 200,
      box.y + 8 + (box.height - 28) * (0.5 - kHz / 1000),
    ];
    await page.mouse.click(...placeOf(150, -250));
    await selected(/BPSK.*25\.0 kBd/);
    assert.match(await card("Bursts").locator("[aria-current]").innerText(), /BPSK/);

    await page.mouse.move(...placeOf(40, 300));
    await page.mouse.down();
    await page.mouse.move(...placeOf(60, 100), { steps: 2 });
    await page.mouse.up();
    await selected(/^Start(39|40)\.\d msLength(19|20)\.\d msCentre(19|20)\d kHz/);
    assert.match(await card("Constellation").innerText(), /not synchronised/);

    await page.getByRole("button", { name: "Zoom to selection" }).click();
    await page.getByRole("button", { name: "Conjugate" }).click();
    await settled(page);
    assert.ok(await page.getByRole("button", { name: "Show all" }).isEnabled());
    assert.equal(await page.getByText("Not computed").count(), 0);

    const stranger = await fetch(new URL("/api/signal/capture", server.url));
    assert.ok([401, 403].includes(stranger.status));
    server.kill("SIGTERM");
    assert.equal(await server.status, 0);
    await page.getByRole("button", { name: "Show all" }).click();
    await card("Waterfall").getByText("does not answer").waitFor();
  }),
);

test(
  "a capture with no rate and no bursts says so",
  needsBrowser,
  withBench(async (bench) => {
    const { page, card } = await open(bench, "quiet.bin", twoBursts().slice(0, 30_000), "--format", "cf32");
    await card("Bursts").getByText("Nothing stands above the noise").waitFor();
    await settled(page);
    assert.match(await page.locator("body").innerText(), /sample rate is unknown.*Length\s+15,000/s);
  }),
);
