// The page's pure functions. They need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "./harness.mjs";

const format = await importSource("src/base/format.ts");
const { formatInstant, timeTicks } = await importSource("src/base/time_labels.ts");
const { Columns, valueOn } = await importSource("src/widgets/curve.ts");
const { ticksOf } = await importSource("src/widgets/axes.ts");
const { pooled } = await importSource("src/widgets/field.ts");
const { SeriesBuffer } = await importSource("src/data/series_buffer.ts");
const { lanesOf } = await importSource("src/data/lanes.ts");
const { shortKernelName } = await importSource("src/data/names.ts");
const { precisionOf, tileOf } = await importSource("src/data/matrix_kernels.ts");

test("an absent reading is never 0, and a rounded one never has four digits", () => {
  assert.deepEqual(
    [null, Number.NaN, 0].map((value) => format.formatQuantity(value, "W")),
    ["n/a", "n/a", "0 W"],
  );
  assert.deepEqual([999_700, 72_840_000, 3_725e9].map(format.formatDuration), ["1.00 ms", "72.8 ms", "1 h 2 min"]);
  assert.equal(format.formatAgainst(412, 700, "W"), "412 / 700 W");
  assert.equal(format.formatAgainst(3 << 20, 80 * 2 ** 30, "B"), "3 MiB / 80 GiB");
});

test("labels of time tell neighbours apart, from a day to a nanosecond", () => {
  for (let length = 100; length < 2 * 86_400e9; length *= 1.7) {
    const ticks = timeTicks({ from: 86_399e9, to: 86_399e9 + length }, 8);
    assert.ok(ticks.length >= 2 && ticks.length <= 9, `${ticks.length} ticks in ${length}`);
    assert.equal(new Set(ticks.map((tick) => formatInstant(tick, ticks[1] - ticks[0]))).size, ticks.length);
  }
  assert.equal(formatInstant(3_723_500_000_000, 1e8), "1:02:03.5");
  assert.equal(formatInstant(59_999_600_000, 1e6), "60.000 s");
  assert.equal(formatInstant(60e9, 60e9, 600e9), "1:00");
});

test("an axis of bytes has round labels", () => {
  const labels = (to) => ticksOf({ from: 0, to, unit: "B" }, 120, 17).map(({ label }) => label);
  assert.deepEqual(labels(1.08 * 2 ** 20), ["0 B", "256 KiB", "512 KiB", "768 KiB", "1 MiB"]);
  assert.deepEqual(labels(2.2 * 2 ** 30), ["0 B", "512 MiB", "1 GiB", "1.5 GiB", "2 GiB"]);
});

function buffered(width, patience, rows) {
  const buffer = new SeriesBuffer({ from: 0, to: Infinity }, width, patience);
  const column = (place) => Float64Array.from(rows, (row) => row[place]);
  buffer.addSamples({ start: column(0), duration: column(1) }, column(2));
  return buffer.curve;
}

test("zooming out keeps a peak of one sample", () => {
  const rows = Array.from({ length: 10_000 }, (_, at) => [at * 1000, 1000, at === 7777 ? 100 : 10]);
  const buffer = buffered(65_536, 0, rows);
  assert.equal(buffer.x.length, 153);
  const three = [1, 6, 2].map((value, at) => [at, 0, value]);
  const { y, last } = buffered(100, 0, three);
  assert.deepEqual([...y, ...last], [3, 2]);
  const { mean, high } = new Columns(buffer, { from: 0, to: 1e7 }, 10);
  assert.deepEqual([...high], [10, 10, 10, 10, 10, 10, 10, 100, 10, 10]);
  assert.ok(Math.abs(mean[7] - 10.09) < 0.005, String(mean[7]));
  assert.deepEqual([...pooled({ values: [1, 9, Number.NaN, 2], rows: 1, columns: 4 }, 1, 2).values], [9, 2]);
});

test("a reading holds until the next, and a gap stays a gap", () => {
  const sensor = buffered(
    1,
    20,
    [0, 10, 20, 500, 510].map((at) => [at, 0, at]),
  );
  assert.deepEqual(
    [5, 15, 25, 200, 505].map((at) => valueOn(sensor, at)),
    [0, 10, 20, Number.NaN, 500],
  );
  const counter = buffered(
    1,
    0,
    [0, 10, 30].map((at) => [at, 10, at]),
  );
  assert.deepEqual(
    [5, 15, 25, 35, 45].map((at) => valueOn(counter, at)),
    [0, 10, Number.NaN, 30, Number.NaN],
  );
});

test("ranges nest, and overlapping kernels take lanes of their own", () => {
  const [kernel, range] = [1, 5];
  const rows = [
    [0, 100, range],
    [0, 40, range],
    [10, 5, range],
    [40, 60, range],
    [100, 5, range],
    [0, 50, kernel],
    [48, 50, kernel],
    [60, 10, kernel],
  ];
  const column = (value) => Float64Array.from(rows, value);
  const spans = [
    {
      track: 1,
      start: column((row) => row[0]),
      duration: column((row) => row[1]),
      kind: column((row) => row[2]),
      name: column(() => 1),
      status: column(() => 0),
    },
  ];
  const lanes = lanesOf({ spans, spanBuckets: [], events: [] }, [1], { text: () => "name" }, 1);
  const starts = (band) => lanes[band].map((lane) => lane.map(({ from }) => from));
  assert.deepEqual(starts("range"), [[0, 100], [0, 40], [10]]);
  assert.deepEqual(starts("work"), [[0, 48], [60]]);
});

test("a kernel's name is shortened to what tells it apart", () => {
  const add =
    "void at::native::vectorized_elementwise_kernel<8, at::native::CUDAFunctor_add<c10::BFloat16>, std::array<char*, 3ul> >(int, float)";
  assert.equal(shortKernelName(add), "elementwise: CUDAFunctor_add<BFloat16>");
  assert.equal(
    shortKernelName("void cutlass::Kernel2<cutlass_80_simt_sgemm_128x32_8x5_nn_align1>(Params)"),
    "cutlass_80_simt_sgemm_128x32_8x5_nn_align1",
  );
  assert.equal(
    shortKernelName("void at::native::unrolled_elementwise_kernel<Fill<int>, 4>(int)"),
    "elementwise: Fill<int>, 4",
  );
  assert.equal(shortKernelName("(anonymous namespace)::blur(float*, void (*)(int))"), "blur");
});

test("a matrix kernel's name gives its precision and tile", () => {
  const expected = {
    sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64_warpgroupsize1x1x1: ["BF16", "128×128×64"],
    sm80_xmma_gemm_f32f32_tf32f32_f32_nn_n_tilesize256x128x32_stage3: ["TF32", "256×128×32"],
    cutlass_80_simt_sgemm_128x256_8x4_nt_align1: ["FP32", "128×256×8"],
    cutlass_80_tensorop_s1688gemm_256x64_16x4_nn_align4: ["TF32", "256×64×16"],
    cutlass_70_wmma_tensorop_f16_s161616gemm_f16_32x32_64x2_tn_align8: ["FP16", "32×32×64"],
    nvjet_tst_256x128_64x4_1x2_h_bz_coopA_NNT: ["BF16", "256×128×64"],
    ampere_sgemm_128x64_nn: ["FP32", "128×64"],
    Cijk_Alik_Bljk_BBS_BH_Bias_HA_S_SAV_UserArgs_MT256x192x64_MI16x16x1_SN: ["BF16", "256×192×64"],
    my_matmul: [null, null],
  };
  for (const [name, traits] of Object.entries(expected))
    assert.deepEqual([precisionOf(name), tileOf(name)], traits, name);
});
