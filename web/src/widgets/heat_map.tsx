import { type Signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { heatColour, heatLevel, heatRamp } from "../base/colours.ts";
import { type Range, shareOf, valueAt } from "../base/scale.ts";
import { theme } from "../base/theme.ts";
import { type Axis, type Box, drawAxes, formatOn, plotBox } from "./axes.ts";
import { Canvas, type Paper, pointOf } from "./canvas.tsx";
import { type Field, pooled } from "./field.ts";
import { drawCursor } from "./line_chart.tsx";
import { hideTooltip, showTooltip } from "./tooltip.tsx";

interface Props {
  readonly label: string;
  /** Called for each picture with the width of the data, and again when a signal that it read has changed. */
  readonly field: (pixels: number) => Field;
  readonly height?: number;
  /** Room for the labels of the rows. */
  readonly gutter?: number;
  readonly cursor?: Signal<number | null>;
  readonly decorate?: (paper: Paper, box: Box, x: Range, y: Range) => void;
  readonly onPick?: (x: number, y: number) => void;
}

export function HeatMap(props: Props): JSX.Element {
  const { label, field, height = 240, gutter, decorate, onPick } = props;
  const own = useSignal<number | null>(null);
  const cursor = props.cursor ?? own;

  function draw(paper: Paper): void {
    const box = plotBox(paper, gutter);
    const shown = field(box.width);
    drawAxes(paper, box, shown.x, shown.y);
    drawField(paper, box, shown);
    decorate?.(paper, box, shown.x, shown.y);
    drawCursor(paper, box, shown.x, cursor.value);
  }

  function cellUnder(event: MouseEvent): { shown: Field; x: number; y: number; value: number } | null {
    const box = plotBox((event.currentTarget as Element).getBoundingClientRect(), gutter);
    const point = pointOf(event);
    const [across, up] = [(point.x - box.left) / box.width, 1 - (point.y - box.top) / box.height];
    if (across < 0 || across >= 1 || up < 0 || up >= 1) return null;
    const shown = field(box.width);
    const value = shown.values[Math.floor(up * shown.rows) * shown.columns + Math.floor(across * shown.columns)] ?? NaN;
    return { shown, x: valueAt(shown.x, across), y: valueAt(shown.y, up), value };
  }

  function hover(event: PointerEvent): void {
    const cell = event.type === "pointerleave" ? null : cellUnder(event);
    cursor.value = cell?.x ?? null;
    if (!cell) {
      hideTooltip();
      return;
    }
    const { x, y, z } = cell.shown;
    showTooltip(event, [
      <strong key="value">{formatOn(z, cell.value)}</strong>,
      `${formatOn(y, cell.y)} at ${formatOn(x, cell.x)}`,
    ]);
  }

  function pick(event: MouseEvent): void {
    const cell = cellUnder(event);
    if (cell) onPick?.(cell.x, cell.y);
  }

  return (
    <div class="plot" style={{ height: `${height}px` }}>
      <Canvas label={label} draw={draw} onPointerMove={hover} onPointerLeave={hover} onClick={pick} />
    </div>
  );
}

const cells = document.createElement("canvas");

function drawField({ pen, theme }: Paper, box: Box, whole: Field): void {
  const { values, rows, columns, z } = pooled(whole, Math.ceil(box.height), Math.ceil(box.width));
  if (rows === 0 || columns === 0) return;
  const image = new ImageData(columns, rows);
  const ramp = heatRamp(theme.dark);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const value = values[row * columns + column] as number;
      if (Number.isNaN(value)) continue;
      const level = heatLevel(shareOf(z, value)) * 3;
      const pixel = ((rows - 1 - row) * columns + column) * 4;
      for (let part = 0; part < 3; part++) image.data[pixel + part] = ramp[level + part] as number;
      image.data[pixel + 3] = 255;
    }
  }
  Object.assign(cells, { width: columns, height: rows }).getContext("2d")?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(cells, box.left, box.top, box.width, box.height);
}

export function HeatLegend({ z }: { z: Axis }): JSX.Element {
  const stops = [0, 0.25, 0.5, 0.75, 1].map((share) => heatColour(share, theme.value.dark));
  return (
    <span class="legend">
      {formatOn(z, z.from)}
      <i class="ramp" style={{ background: `linear-gradient(to right, ${stops.join()})` }} />
      {formatOn(z, z.to)}
    </span>
  );
}
