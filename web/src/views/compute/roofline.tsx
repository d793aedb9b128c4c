import type { JSX } from "preact";
import { colourOfName } from "../../base/colours.ts";
import { formatPercent, formatSi } from "../../base/format.ts";
import { multiplesWithin } from "../../base/scale.ts";
import { reportOn } from "../../data/devices.ts";
import { shortKernelName } from "../../data/names.ts";
import { totalTimeOf } from "../../parts/kernels.tsx";
import type { Ceilings, Kernel } from "../../state/documents.ts";
import { focusedReport, visitKernel } from "../../state/focus.ts";
import { verdict } from "../../state/session.ts";
import { type Axis, type Box, clipped, drawAxes, plotBox, xIn, yIn } from "../../widgets/axes.ts";
import { Canvas, type Paper, pointOf } from "../../widgets/canvas.tsx";
import { Card, Empty, Facts } from "../../widgets/card.tsx";
import { hideTooltip, showTooltip } from "../../widgets/tooltip.tsx";
import type { Device } from "../../wire/index.ts";

const MOST_DOTS = 40;

/** Both coordinates are powers of ten. */
interface Dot {
  readonly kernel: Kernel;
  readonly x: number;
  readonly y: number;
  readonly share: number;
}

function dotsOf(kernels: readonly Kernel[]): Dot[] {
  const whole = totalTimeOf(kernels);
  return kernels
    .map((kernel) => ({
      kernel,
      x: Math.log10(kernel.roofline?.flops_per_byte ?? 0),
      y: Math.log10(kernel.roofline?.flops_per_second ?? 0),
      share: kernel.total_us / whole,
    }))
    .filter(({ x, y }) => Number.isFinite(x + y))
    .slice(0, MOST_DOTS);
}

function decades(values: readonly number[], headroom: number): Axis {
  const range = { from: Math.floor(Math.min(...values) - 0.1), to: Math.max(...values) + headroom };
  const label = (power: number): string => (power < 0 ? (10 ** power).toFixed(-power) : formatSi(10 ** power, ""));
  return { ...range, ticks: () => multiplesWithin(range, 1).map((value) => ({ value, label: label(value) })) };
}

const radiusOf = ({ share }: Dot): number => 3 + 13 * Math.sqrt(share);

export function Roofline({ device }: { device: Device }): JSX.Element {
  const dots = dotsOf(focusedReport.value?.kernels ?? []);
  const ceilings = reportOn(device, verdict.value)?.ceilings;
  if (dots.length === 0) {
    return (
      <Card title="Roofline" span={4}>
        <Empty title="No kernel can be placed">
          It takes hardware counters, or a PyTorch trace with recorded shapes.
        </Empty>
      </Card>
    );
  }
  const roofs = [ceilings?.fp32_flops, ceilings?.tensor_flops].flatMap((peak) => (peak ? Math.log10(peak.value) : []));
  const x = decades([0, 3, ...dots.map((dot) => dot.x)], 0.4);
  const y = decades([...roofs, ...dots.map((dot) => dot.y)], 0.45);
  const boxOf = (size: { width: number; height: number }): Box => plotBox(size, 46);

  function draw(paper: Paper): void {
    const [{ pen, theme }, box] = [paper, boxOf(paper)];
    drawAxes(paper, box, x, y);
    if (ceilings) clipped(paper, box, () => drawRoofs(paper, box, x, y, ceilings));
    pen.strokeStyle = theme.surface;
    for (const dot of dots) {
      pen.fillStyle = colourOfName(dot.kernel.name);
      pen.beginPath();
      pen.arc(xIn(box, x, dot.x), yIn(box, y, dot.y), radiusOf(dot), 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }

  function dotUnder(event: MouseEvent): Dot | undefined {
    const [box, point] = [boxOf((event.currentTarget as Element).getBoundingClientRect()), pointOf(event)];
    return dots.findLast(
      (dot) => Math.hypot(xIn(box, x, dot.x) - point.x, yIn(box, y, dot.y) - point.y) <= radiusOf(dot) + 2,
    );
  }

  function visit(event: MouseEvent): void {
    const dot = dotUnder(event);
    if (dot) void visitKernel(dot.kernel.name);
  }

  return (
    <Card title="Roofline" note="FLOP/s against FLOP for each byte" span={4}>
      <div class="plot roofline">
        <Canvas
          label={`Roofline of ${dots.length} kernels`}
          draw={draw}
          onPointerMove={(event) => showTooltip(event, describe(dotUnder(event)))}
          onPointerLeave={hideTooltip}
          onClick={visit}
        />
      </div>
      <small class="muted">Larger dots take more time. Rates from counters are upper bounds.</small>
    </Card>
  );
}

function describe(dot: Dot | undefined): JSX.Element | null {
  if (!dot) return null;
  const { name, roofline, bound } = dot.kernel;
  return (
    <>
      <strong>{shortKernelName(name)}</strong>
      <Facts
        facts={[
          ["Rate", `${formatSi(10 ** dot.y, "FLOP/s")}, from ${roofline?.flops_from}`],
          ["FLOP for each byte", formatSi(10 ** dot.x, "")],
          ["Of kernel time", formatPercent(100 * dot.share)],
          ["Bound by", bound],
        ]}
      />
    </>
  );
}

function drawRoofs({ pen, theme }: Paper, box: Box, x: Axis, y: Axis, ceilings: Ceilings): void {
  if (!ceilings.memory_bytes_per_second) return;
  const memory = Math.log10(ceilings.memory_bytes_per_second.value);
  const place = (across: number, up: number) => [xIn(box, x, across), yIn(box, y, up)] as const;
  pen.strokeStyle = pen.fillStyle = theme.muted;
  for (const [name, peak] of [
    ["FP32", ceilings.fp32_flops],
    ["Tensor", ceilings.tensor_flops],
  ] as const) {
    if (!peak) continue;
    const roof = Math.log10(peak.value);
    pen.beginPath();
    pen.moveTo(...place(x.from, memory + x.from));
    pen.lineTo(...place(roof - memory, roof));
    pen.lineTo(...place(x.to, roof));
    pen.stroke();
    const [right, top] = place(roof - memory, roof);
    pen.textAlign = "right";
    pen.fillText(`${name} ${formatSi(peak.value, "FLOP/s")}`, right - 8, top - 4);
  }
}
