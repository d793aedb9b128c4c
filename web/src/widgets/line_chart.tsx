import { type Signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { lengthOf, type Range, valueAt } from "../base/scale.ts";
import type { Token } from "../base/theme.ts";
import { type Axis, type Box, drawAxes, formatOn, plotBox, xIn } from "./axes.ts";
import { Canvas, type Paper, pointOf } from "./canvas.tsx";
import { Facts, Swatch } from "./card.tsx";
import { type Curve, drawCurve, extentOf, type Stroke, valueOn } from "./curve.ts";
import { hideTooltip, showTooltip } from "./tooltip.tsx";

export interface Line extends Omit<Stroke, "colour"> {
  readonly label: string;
  readonly colour: Token;
  readonly curve: Curve;
}

export interface Plot {
  readonly x: Axis;
  /** An end that is left out fits the data. */
  readonly y: Partial<Axis>;
  readonly lines: readonly Line[];
}

interface Props {
  readonly label: string;
  /** Called for each picture with the width of the data, and again when a signal that it read has changed. */
  readonly plot: (pixels: number) => Plot;
  readonly height?: number;
  /** The x under the pointer. Charts that share it show one cursor. */
  readonly cursor?: Signal<number | null>;
  /** Draws over the lines. */
  readonly decorate?: (paper: Paper, box: Box, x: Range, y: Range) => void;
}

export function LineChart({ label, plot, height = 150, cursor: shared, decorate }: Props): JSX.Element {
  const own = useSignal<number | null>(null);
  const cursor = shared ?? own;

  function draw(paper: Paper): void {
    const box = plotBox(paper);
    const { x, y: asked, lines } = plot(box.width);
    const y = { ...asked, ...fitted(asked, lines, x) };
    drawAxes(paper, box, x, y);
    for (const line of lines) drawCurve(paper, box, line.curve, x, y, { ...line, colour: paper.theme[line.colour] });
    decorate?.(paper, box, x, y);
    drawCursor(paper, box, x, cursor.value);
  }

  function hover(event: PointerEvent): void {
    const box = plotBox((event.currentTarget as Element).getBoundingClientRect());
    const share = (pointOf(event).x - box.left) / box.width;
    const { x, y, lines } = plot(box.width);
    const at = share < 0 || share > 1 ? null : valueAt(x, share);
    cursor.value = at;
    if (at === null) {
      hideTooltip();
      return;
    }
    const values = lines.map(
      ({ label, curve }) => [label, formatOn({ ...x, format: undefined, unit: "", ...y }, valueOn(curve, at))] as const,
    );
    showTooltip(event, [<strong key="at">{formatOn(x, at)}</strong>, <Facts key="values" facts={values} />]);
  }

  function leave(): void {
    cursor.value = null;
    hideTooltip();
  }

  return (
    <div class="plot" style={{ height: `${height}px` }}>
      <Canvas label={label} draw={draw} onPointerMove={hover} onPointerLeave={leave} />
    </div>
  );
}

export function drawCursor({ pen, theme }: Paper, box: Box, x: Range, at: number | null): void {
  if (at === null || at < x.from || at > x.to) return;
  pen.fillStyle = theme.muted;
  pen.fillRect(Math.round(xIn(box, x, at)), box.top, 1, box.height);
}

export function fitted(asked: Partial<Range>, lines: readonly { curve: Curve }[], x: Range): Range {
  if (asked.from !== undefined && asked.to !== undefined) return { from: asked.from, to: asked.to };
  const extents = lines.map(({ curve }) => extentOf(curve, x));
  const data = {
    from: asked.from ?? Math.min(...extents.map(({ from }) => from)),
    to: asked.to ?? Math.max(...extents.map(({ to }) => to)),
  };
  if (!Number.isFinite(lengthOf(data))) return { from: asked.from ?? 0, to: (asked.from ?? 0) + 1 };
  const margin = lengthOf(data) * 0.08 || Math.abs(data.to) * 0.1 || 1;
  return { from: asked.from ?? data.from - margin, to: asked.to ?? data.to + margin };
}

export function Legend({ lines }: { lines: readonly Pick<Line, "label" | "colour">[] }): JSX.Element {
  return (
    <span class="legend">
      {lines.map(({ label, colour }) => (
        <span key={label}>
          <Swatch colour={`var(--${colour})`} />
          {label}
        </span>
      ))}
    </span>
  );
}
