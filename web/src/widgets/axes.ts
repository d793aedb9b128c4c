import { formatQuantity } from "../base/format.ts";
import { lengthOf, multiplesWithin, type Range, roundTicks, shareOf } from "../base/scale.ts";
import type { Paper } from "./canvas.tsx";

export interface Box {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface Tick {
  readonly value: number;
  readonly label: string;
}

export interface Axis extends Range {
  readonly unit?: string;
  /** In place of round numbers in `unit`. */
  readonly ticks?: (pixels: number) => readonly Tick[];
  /** For a value under the pointer. */
  readonly format?: (value: number) => string;
}

export const PLOT_MARGINS = { left: 62, right: 12, top: 8, bottom: 20 };

/** What the axes leave for data. */
export function plotBox(size: { width: number; height: number }, left = PLOT_MARGINS.left): Box {
  const [width, height] = [
    size.width - left - PLOT_MARGINS.right,
    size.height - PLOT_MARGINS.top - PLOT_MARGINS.bottom,
  ];
  return { left, top: PLOT_MARGINS.top, width: Math.max(1, width), height: Math.max(1, height) };
}

export const xIn = (box: Box, range: Range, value: number): number => box.left + shareOf(range, value) * box.width;
export const yIn = (box: Box, range: Range, value: number): number =>
  box.top + (1 - shareOf(range, value)) * box.height;

export const formatOn = (axis: Axis, value: number): string =>
  axis.format?.(value) ?? formatQuantity(value, axis.unit ?? "");

export function ticksOf(axis: Axis, pixels: number, spacing: number): readonly Tick[] {
  if (axis.ticks) return axis.ticks(pixels);
  const most = Math.max(2, pixels / spacing);
  // Only powers of two are round in KiB, MiB and GiB alike.
  const byteStep = 2 ** Math.ceil(Math.log2(Math.max(1, lengthOf(axis) / most)));
  const values = axis.unit === "B" ? multiplesWithin(axis, byteStep) : roundTicks(axis, most);
  // A long unit has no room beside each tick.
  const brief = (axis.unit?.length ?? 0) > 3 ? { ...axis, unit: "" } : axis;
  const label = (value: number): string => formatOn(brief, value).replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, "$1");
  return values.map((value) => ({ value, label: label(Number(value.toPrecision(12))) }));
}

export function drawAxes({ pen, theme, width }: Paper, box: Box, x: Axis, y: Axis): void {
  pen.save();
  pen.textAlign = "right";
  for (const { value, label } of ticksOf(y, box.height, 17)) {
    const at = Math.round(yIn(box, y, value));
    pen.fillStyle = theme.grid;
    pen.fillRect(box.left, at, box.width, 1);
    pen.fillStyle = theme.muted;
    pen.fillText(fitText(pen, label, box.left - 8), box.left - 6, at);
  }
  pen.textAlign = "center";
  for (const { value, label } of ticksOf(x, box.width, 80)) {
    const at = Math.round(xIn(box, x, value));
    pen.fillStyle = theme.grid;
    pen.fillRect(at, box.top, 1, box.height);
    pen.fillStyle = theme.muted;
    if (at + pen.measureText(label).width / 2 <= width) pen.fillText(label, at, box.top + box.height + 12);
  }
  pen.restore();
}

export function clipped({ pen }: Paper, box: Box, draw: () => void): void {
  pen.save();
  pen.beginPath();
  pen.rect(box.left, box.top - 1, box.width, box.height + 2);
  pen.clip();
  draw();
  pen.restore();
}

/** As much of the text as fits, then an ellipsis. */
export function fitText(pen: CanvasRenderingContext2D, text: string, width: number): string {
  // No letter is narrower than 2.5 pixels, and a kernel's name can have thousands.
  const head = text.slice(0, Math.ceil(width / 2.5));
  const measured = pen.measureText(head).width;
  if (measured <= width && head.length === text.length) return text;
  let kept = Math.floor((head.length * width) / measured);
  while (kept > 0 && pen.measureText(`${head.slice(0, kept)}…`).width > width) kept--;
  return kept > 1 ? `${head.slice(0, kept)}…` : "";
}
