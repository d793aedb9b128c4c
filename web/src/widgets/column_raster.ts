// Paints a curve that has a value in each pixel column. Browsers take milliseconds for one smoothed path of a thousand
// points, and a live timeline has twenty. Setting the pixels here takes a twentieth of that.

import type { Box } from "./axes.ts";

/** Heights in CSS pixels from the top of the box, one for each of its columns. NaN is a gap. */
export interface Heights {
  readonly line: Float64Array;
  readonly top: Float64Array;
  readonly bottom: Float64Array;
}

export interface Stroke {
  readonly colour: string;
  readonly filled?: boolean;
  readonly dashed?: boolean;
  /** Without the band of its extremes, or as solid bars from the bottom. */
  readonly form?: "bare" | "bars";
}

const [FILL_ALPHA, BAND_ALPHA, BOTH_ALPHA] = [50, 75, 110];
const LINE_WIDTH = 1.15;
const [DASH, DASH_PERIOD] = [4, 7];

let sheet: { image: ImageData; pixels: Uint32Array; pen: OffscreenCanvasRenderingContext2D } | undefined;

function blankSheet(width: number, height: number): NonNullable<typeof sheet> {
  if (sheet?.image.width === width && sheet.image.height === height) {
    sheet.pixels.fill(0);
    return sheet;
  }
  const image = new ImageData(width, height);
  const pen = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  sheet = { image, pixels: new Uint32Array(image.data.buffer), pen };
  return sheet;
}

/** From "rgb(1, 2, 3)", as a pixel with no alpha yet. */
function inkOf(colour: string): number {
  const [red = 0, green = 0, blue = 0] = colour.match(/\d+/g)?.map(Number) ?? [];
  return red | (green << 8) | (blue << 16);
}

export function paintColumns(pen: CanvasRenderingContext2D, box: Box, heights: Heights, stroke: Stroke): void {
  const ratio = devicePixelRatio;
  // A line on the box's edge is half outside it.
  const [width, height] = [Math.max(1, Math.round(box.width * ratio)), Math.round((box.height + 2) * ratio)];
  const { image, pixels, pen: sheetPen } = blankSheet(width, height);
  const ink = inkOf(stroke.colour);
  const floor = height - Math.round(ratio);
  const { line, top, bottom } = heights;

  const rowOf = (y: number): number => Math.max(0, Math.min(height, (y + 1) * ratio));
  function paint(x: number, from: number, to: number, alpha: number): void {
    const pixel = ink | (alpha << 24);
    for (let at = Math.round(from) * width + x, end = Math.round(to) * width; at < end; at += width) pixels[at] = pixel;
  }
  function blend(x: number, row: number, cover: number): void {
    const under = (pixels[row * width + x] as number) >>> 24;
    if (row < height) pixels[row * width + x] = ink | ((under + (255 - under) * cover) << 24);
  }
  /** Of the line, `place` columns from the left. It runs straight between the middles of neighbours. */
  function lineAt(column: number, place: number): number {
    const offset = Math.max(-0.5, Math.min(0.5, place - column - 0.5));
    const here = line[column] as number;
    const step = (line[offset < 0 ? column - 1 : column + 1] as number) - here;
    return rowOf(here + (step || 0) * Math.abs(offset));
  }

  for (let x = 0; x < width; x++) {
    const column = Math.floor((x + 0.5) / ratio);
    if (Number.isNaN(line[column] ?? Number.NaN) || (stroke.dashed && column % DASH_PERIOD >= DASH)) continue;
    const middle = rowOf(line[column] as number);
    if (stroke.form === "bars") {
      paint(x, middle, floor, 255);
      if (x + 1 < width) paint(x + 1, middle, floor, 255);
      continue;
    }
    const low = stroke.form === "bare" ? middle : rowOf(bottom[column] as number);
    if (stroke.form !== "bare") paint(x, rowOf(top[column] as number), middle, BAND_ALPHA);
    paint(x, middle, low, stroke.filled ? BOTH_ALPHA : BAND_ALPHA);
    if (stroke.filled) paint(x, low, floor, FILL_ALPHA);

    const left = lineAt(column, x / ratio);
    const centre = lineAt(column, (x + 0.5) / ratio);
    const right = lineAt(column, (x + 1) / ratio);
    const from = Math.max(0, Math.min(left, centre, right) - (LINE_WIDTH * ratio) / 2);
    const to = Math.min(height, Math.max(left, centre, right) + (LINE_WIDTH * ratio) / 2);
    for (let row = Math.floor(from); row < to; row++) blend(x, row, Math.min(to, row + 1) - Math.max(from, row));
  }
  sheetPen.putImageData(image, 0, 0);
  const snapped = (at: number): number => Math.round(at * ratio) / ratio;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheetPen.canvas, snapped(box.left), snapped(box.top - 1), width / ratio, height / ratio);
}
