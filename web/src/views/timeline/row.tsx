import type { ComponentChildren, JSX } from "preact";
import type { Range } from "../../base/scale.ts";
import { timeTicks } from "../../base/time_labels.ts";
import { isStartOfHold } from "../../data/spans.ts";
import { catalog } from "../../state/session.ts";
import { viewAt } from "../../state/viewport.ts";
import { mostTicks } from "../../time/axis.ts";
import { type Box, xIn } from "../../widgets/axes.ts";
import { Canvas, type Paper, type Point, pointOf } from "../../widgets/canvas.tsx";
import { hideTooltip, showTooltip } from "../../widgets/tooltip.tsx";
import type { Source } from "../../wire/index.ts";

/** Where the pointer is on a row. `slack` is the time that a few pixels stand for. */
export interface Touch extends Point {
  readonly time: number;
  readonly slack: number;
  readonly width: number;
}

interface Props {
  readonly name: string;
  readonly gutter: ComponentChildren;
  readonly height: number;
  readonly track?: number;
  readonly draw: (paper: Paper, box: Box, view: Range) => void;
  readonly describe?: (touch: Touch) => ComponentChildren;
  readonly onPick?: (touch: Touch) => void;
}

export function touchOf(event: MouseEvent): Touch {
  const { width } = (event.currentTarget as Element).getBoundingClientRect();
  const [point, view] = [pointOf(event), viewAt(width)];
  const pixel = (view.to - view.from) / width;
  return { ...point, width, time: view.from + point.x * pixel, slack: 3 * pixel };
}

export function Row({ name, gutter, height, track, draw, describe, onPick }: Props): JSX.Element {
  function drawAll(paper: Paper): void {
    const box = { left: 0, top: 0, width: paper.width, height: paper.height };
    const view = viewAt(box.width);
    paper.pen.fillStyle = paper.theme.grid;
    for (const tick of timeTicks(view, mostTicks(view, box.width))) {
      paper.pen.fillRect(Math.round(xIn(box, view, tick)), 0, 1, box.height);
    }
    draw(paper, box, view);
  }
  return (
    <div class="track" style={{ height: `${height + 1}px` }} data-track={track}>
      <div class="gutter">{gutter}</div>
      <div class="plot">
        <Canvas
          label={name}
          draw={drawAll}
          onPointerMove={(event) => event.buttons === 0 && showTooltip(event, describe?.(touchOf(event)))}
          onPointerLeave={hideTooltip}
          onClick={(event) => onPick?.(touchOf(event))}
        />
      </div>
    </div>
  );
}

/** Hatches the times when a source was off or losing data, since nothing there is not the same as idle. */
export function drawUncovered({ pen, theme }: Paper, box: Box, view: Range, isOf: (source: Source) => boolean): void {
  for (const { source, state, start_ns, end_ns } of catalog.coverage.values()) {
    const measurer = catalog.sources.get(source);
    if (state === "on" || end_ns < view.from || start_ns > view.to || !measurer || !isOf(measurer)) continue;
    const [left, right] = [Math.max(0, xIn(box, view, start_ns)), Math.min(box.width, xIn(box, view, end_ns))];
    pen.save();
    pen.beginPath();
    pen.rect(left, 0, Math.max(1, right - left), box.height);
    pen.clip();
    pen.beginPath();
    for (let x = left - box.height; x < right; x += 8) {
      pen.moveTo(x, box.height);
      pen.lineTo(x + box.height, 0);
    }
    pen.strokeStyle = state === "off" ? theme.border : theme.warning;
    pen.stroke();
    pen.fillStyle = theme.muted;
    const why = state === "losing" ? "losing events" : isStartOfHold(start_ns) ? "held" : "not recorded";
    if (right - left > pen.measureText(why).width + 12) pen.fillText(why, left + 6, 11);
    pen.restore();
  }
}
