// Paints a curve that has a value in each pixel column. Browsers take milliseconds for one smoothed path of a thousand
// points, and a live timeline has twenty. Setting the pixels here is several times faster.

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
const BAR_WIDTH = 2;
const [DASH, DASH_PERIOD] = [4, 7];

const MOST_SHEETS = 16;

/** Pixels of one colour and any alpha, to be drawn as a picture. */
class Sheet {
  private static readonly bySize = new Map<string, Sheet>();
  private readonly image: ImageData;
  private readonly pixels: Int32Array;
  private readonly pen: OffscreenCanvasRenderingContext2D;
  private ink = 0;

  private constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer);
    this.pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true }) as typeof this.pen;
  }

  /** `colour` is as "rgb(1, 2, 3)". */
  static blank(width: number, height: number, colour: string): Sheet {
    if (Sheet.bySize.size > MOST_SHEETS) Sheet.bySize.clear();
    const sheet = Sheet.bySize.get(`${width} ${height}`) ?? new Sheet(width, height);
    Sheet.bySize.set(`${width} ${height}`, sheet);
    const [red = 0, green = 0, blue = 0] = colour.match(/\d+/g)?.map(Number) ?? [];
    sheet.ink = red | (green << 8) | (blue << 16);
    sheet.pixels.fill(0);
    return sheet;
  }

  /** Sets the rows between two heights. */
  paint(x: number, from: number, to: number, alpha: number): void {
    const { pixels, width, height } = this;
    const pixel = this.ink | (alpha << 24);
    const end = (to < height ? (to + 0.5) | 0 : height) * width;
    for (let at = (from > 0 ? (from + 0.5) | 0 : 0) * width + x; at < end; at += width) pixels[at] = pixel;
  }

  /** Lays full ink over the rows between two heights, with soft ends. */
  stroke(x: number, from: number, to: number): void {
    const { pixels, width, height } = this;
    for (let row = from > 0 ? from | 0 : 0; row < to && row < height; row++) {
      const cover = Math.min(to, row + 1) - Math.max(from, row);
      const under = (pixels[row * width + x] as number) >>> 24;
      pixels[row * width + x] = this.ink | ((under + (255 - under) * cover) << 24);
    }
  }

  picture(): OffscreenCanvas {
    this.pen.putImageData(this.image, 0, 0);
    return this.pen.canvas;
  }
}

export function paintColumns(pen: CanvasRenderingContext2D, box: Box, heights: Heights, stroke: Stroke): void {
  const ratio = devicePixelRatio;
  // A line on the box's edge is half outside it.
  const sheet = Sheet.blank(
    Math.max(1, Math.round(box.width * ratio)),
    Math.round((box.height + 2) * ratio),
    stroke.colour,
  );
  if (stroke.form === "bars") paintBars(sheet, heights, ratio);
  else paintLine(sheet, heights, ratio, stroke.filled === true, stroke.form !== "bare", stroke.dashed === true);
  const snapped = (at: number): number => Math.round(at * ratio) / ratio;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet.picture(), snapped(box.left), snapped(box.top - 1), sheet.width / ratio, sheet.height / ratio);
}

function paintBars(sheet: Sheet, { line }: Heights, ratio: number): void {
  line.forEach((top, column) => {
    const end = Number.isNaN(top) ? 0 : Math.min(sheet.width, (column + BAR_WIDTH) * ratio);
    for (let x = Math.floor(column * ratio); x < end; x++) sheet.paint(x, (top + 1) * ratio, sheet.height - ratio, 255);
  });
}

function paintLine(
  sheet: Sheet,
  heights: Heights,
  ratio: number,
  filled: boolean,
  banded: boolean,
  dashed: boolean,
): void {
  const { line, top, bottom } = heights;
  const half = (LINE_WIDTH * ratio) / 2;
  const reach = 0.5 / ratio;
  for (let x = 0; x < sheet.width; x++) {
    const place = (x + 0.5) / ratio;
    const column = Math.min(place | 0, line.length - 1);
    const here = line[column] as number;
    if (Number.isNaN(here) || (dashed && column % DASH_PERIOD >= DASH)) continue;
    const middle = (here + 1) * ratio;
    const low = banded ? ((bottom[column] as number) + 1) * ratio : middle;
    if (banded) sheet.paint(x, ((top[column] as number) + 1) * ratio, middle, BAND_ALPHA);
    sheet.paint(x, middle, low, filled ? BOTH_ALPHA : BAND_ALPHA);
    if (filled) sheet.paint(x, low, sheet.height - ratio, FILL_ALPHA);

    // The line runs straight between the middles of neighbouring columns.
    const fall = column > 0 ? (here - (line[column - 1] as number)) * ratio || 0 : 0;
    const rise = column + 1 < line.length ? ((line[column + 1] as number) - here) * ratio || 0 : 0;
    const start = place - column - 0.5 - reach;
    const end = start + 2 * reach;
    const left = start * (start < 0 ? fall : rise);
    const right = end * (end < 0 ? fall : rise);
    const centre = start < 0 && end > 0 ? 0 : left;
    sheet.stroke(x, middle + Math.min(left, centre, right) - half, middle + Math.max(left, centre, right) + half);
  }
}
