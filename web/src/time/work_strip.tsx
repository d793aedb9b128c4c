import type { JSX } from "preact";
import { type Range, valueAt } from "../base/scale.ts";
import type { Slice } from "../data/lanes.ts";
import { type Axis, type Box, drawAxes, plotBox } from "../widgets/axes.ts";
import { Canvas, type Paper, pointOf } from "../widgets/canvas.tsx";
import { namedRows } from "../widgets/field.ts";
import { hideTooltip, showTooltip } from "../widgets/tooltip.tsx";
import { describeSlice } from "./slice_tooltip.tsx";
import { drawLane, sliceAt } from "./slices.ts";

export interface Strip {
  readonly x: Axis;
  readonly lanes: readonly { readonly label: string; readonly slices: readonly Slice[] }[];
}

interface Props {
  readonly label: string;
  readonly strip: (pixels: number) => Strip;
  readonly height: number;
  readonly decorate?: (paper: Paper, box: Box, x: Range) => void;
  readonly onPick?: (slice: Slice) => void;
}

/** Lanes of kernels and copies, with the axes of a chart. */
export function WorkStrip({ label, strip, height, decorate, onPick }: Props): JSX.Element {
  function draw(paper: Paper): void {
    const box = plotBox(paper);
    const { x, lanes } = strip(box.width);
    drawAxes(paper, box, x, namedRows(lanes.map((lane) => lane.label)));
    const pitch = box.height / lanes.length;
    const thickness = Math.min(44, pitch - 2);
    lanes.forEach(({ slices }, row) => {
      drawLane(
        paper,
        { ...box, top: Math.round(box.top + (row + 0.5) * pitch - thickness / 2), height: thickness },
        x,
        slices,
      );
    });
    decorate?.(paper, box, x);
  }

  function sliceUnder(event: MouseEvent): Slice | undefined {
    const box = plotBox((event.currentTarget as Element).getBoundingClientRect());
    const [point, { x, lanes }] = [pointOf(event), strip(box.width)];
    const lane = lanes[Math.floor(((point.y - box.top) / box.height) * lanes.length)];
    if (!lane || point.x < box.left) return undefined;
    return sliceAt(lane.slices, valueAt(x, (point.x - box.left) / box.width), (3 * (x.to - x.from)) / box.width);
  }

  function pick(event: MouseEvent): void {
    const slice = sliceUnder(event);
    if (slice) onPick?.(slice);
  }

  return (
    <div class="plot" style={{ height: `${height}px` }}>
      <Canvas
        label={label}
        draw={draw}
        onPointerMove={(event) => showTooltip(event, describeSlice(sliceUnder(event)))}
        onPointerLeave={hideTooltip}
        onClick={pick}
      />
    </div>
  );
}
