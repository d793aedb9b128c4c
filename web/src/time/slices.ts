// Draws lanes of slices, and finds the slice under the pointer.

import { TEXT_ON_NAME_COLOUR } from "../base/colours.ts";
import { lengthOf, type Range } from "../base/scale.ts";
import type { Slice } from "../data/lanes.ts";
import { searchText } from "../state/focus.ts";
import { type Box, fitText } from "../widgets/axes.ts";
import type { Paper } from "../widgets/canvas.tsx";

const LEAST_OWN_PIXELS = 2;
const LEAST_LABELLED_PIXELS = 28;
const UNMATCHED_OPACITY = 0.13;

const lowered = new Map<string, string>();

function matches(text: string, search: string): boolean {
  if (!lowered.has(text)) lowered.set(text, text.toLowerCase());
  return lowered.get(text)?.includes(search) ?? false;
}

/** Slices that the search does not match are paler. */
export function drawLane(paper: Paper, box: Box, view: Range, lane: readonly Slice[]): void {
  const { pen, theme } = paper;
  const scale = box.width / lengthOf(view);
  const search = searchText.value.toLowerCase();
  const dust = new Dust(Math.ceil(box.width));
  const wide: { slice: Slice; left: number; width: number; isMatch: boolean }[] = [];
  for (const slice of lane) {
    if (slice.to < view.from) continue;
    if (slice.from > view.to) break;
    const left = Math.max(0, (slice.from - view.from) * scale);
    const right = Math.min(box.width, (slice.to - view.from) * scale);
    const isMatch = !search || matches(slice.text, search);
    if (right - left >= LEAST_OWN_PIXELS) {
      wide.push({ slice, left: Math.round(left), width: Math.round(right) - Math.round(left), isMatch });
    } else if (slice.failed || (search && isMatch)) {
      dust.insist(left, right, slice.failed ? theme.critical : slice.colour);
    } else {
      dust.add(left, right, slice.density, slice.colour);
    }
  }
  dust.draw(pen, box, search ? UNMATCHED_OPACITY : 1);

  for (const { slice, left, width, isMatch } of wide) {
    pen.fillStyle = slice.failed ? theme.critical : slice.colour;
    pen.globalAlpha = isMatch ? opacityOf(slice.density) : UNMATCHED_OPACITY;
    pen.fillRect(box.left + left, box.top, width > 5 ? width - 1 : width, box.height);
    // A bucket with a name on it would be taken for one long span.
    if (width < LEAST_LABELLED_PIXELS || slice.merged) continue;
    pen.fillStyle = pen.globalAlpha < 0.6 ? theme.text : TEXT_ON_NAME_COLOUR;
    pen.globalAlpha = isMatch ? 1 : 0.4;
    pen.fillText(fitText(pen, slice.label, width - 8), box.left + left + 4, box.top + box.height / 2 + 0.5);
  }
  pen.globalAlpha = 1;
}

const opacityOf = (cover: number): number => Math.min(1, 0.35 + cover);

/** Slices too narrow to be drawn apart. Each pixel gets the colour of what covers most of it, paler if that is little. */
class Dust {
  private readonly cover: Float32Array;
  private readonly most: Float32Array;
  private readonly colours: (string | undefined)[];

  constructor(pixels: number) {
    this.cover = new Float32Array(pixels);
    this.most = new Float32Array(pixels);
    this.colours = new Array(pixels);
  }

  add(left: number, right: number, density: number, colour: string): void {
    const end = Math.max(right, left + 1e-4);
    for (let pixel = Math.floor(left); pixel < end; pixel++) {
      const cover = density * (Math.min(end, pixel + 1) - Math.max(left, pixel));
      this.cover[pixel] = (this.cover[pixel] as number) + cover;
      if (cover < (this.most[pixel] as number)) continue;
      this.most[pixel] = cover;
      this.colours[pixel] = colour;
    }
  }

  /** For what must be seen, however short it is. */
  insist(left: number, right: number, colour: string): void {
    this.add(left, right, Infinity, colour);
  }

  draw(pen: CanvasRenderingContext2D, box: Box, opacity: number): void {
    const opacityAt = (pixel: number): number => {
      const cover = this.cover[pixel] as number;
      return cover === Infinity ? 1 : (opacity * Math.round(8 * opacityOf(cover))) / 8;
    };
    for (let first = 0, end = 1; first < this.cover.length; first = end++) {
      const colour = this.colours[first];
      if (colour === undefined) continue;
      while (this.colours[end] === colour && opacityAt(end) === opacityAt(first)) end++;
      pen.fillStyle = colour;
      pen.globalAlpha = opacityAt(first);
      pen.fillRect(box.left + first, box.top, end - first, box.height);
    }
  }
}

export function drawMarks({ pen }: Paper, box: Box, view: Range, marks: readonly Slice[]): void {
  const [middle, radius] = [box.top + box.height / 2, Math.min(5, box.height / 2)];
  let drawnTo = -Infinity;
  for (const mark of marks) {
    const x = box.left + ((mark.from - view.from) * box.width) / lengthOf(view);
    if (x < box.left - radius || x > box.left + box.width + radius || x < drawnTo + 2) continue;
    drawnTo = x;
    pen.fillStyle = mark.colour;
    pen.beginPath();
    pen.moveTo(x - radius, middle);
    pen.lineTo(x, middle - radius);
    pen.lineTo(x + radius, middle);
    pen.lineTo(x, middle + radius);
    pen.fill();
  }
}

/** The slice at a time, or else the nearest within `slack` of it. */
export function sliceAt(lane: readonly Slice[], time: number, slack: number): Slice | undefined {
  let [nearest, least]: [Slice | undefined, number] = [undefined, slack];
  for (const slice of lane) {
    if (slice.from > time + slack) break;
    const distance = Math.max(0, slice.from - time, time - slice.to);
    if (distance < least || (distance === least && !slice.merged)) [nearest, least] = [slice, distance];
  }
  return nearest;
}
