// What lies across all rows: the selection, faults, and the arrow from a launch to its work.

import { clamp, type Range } from "../../base/scale.ts";
import { evidence, picked, selection } from "../../state/focus.ts";
import { viewAt } from "../../state/viewport.ts";
import { drawSelection } from "../../time/axis.ts";
import { type Box, xIn } from "../../widgets/axes.ts";
import type { Paper } from "../../widgets/canvas.tsx";
import type { Span } from "../../wire/index.ts";
import { layoutChanges, outlinedAt } from "./outlines.ts";
import { flags } from "./ruler.tsx";

/** Even an empty canvas of that size is blended over all rows in each frame, so it is there only when it is needed. */
export const hasOverlay = (): boolean => flags().length > 0 || !!(evidence.value || selection.value || picked.value);

export function drawOverlay(paper: Paper): void {
  const { pen, theme, width, height } = paper;
  const [box, view] = [{ left: 0, top: 0, width, height }, viewAt(width)];
  const rule = (time: number): void => pen.fillRect(Math.round(xIn(box, view, time)), 0, 1, height);
  pen.globalAlpha = 0.6;
  for (const { time, colour } of flags()) {
    pen.fillStyle = theme[colour];
    if (time >= view.from && time <= view.to) rule(time);
  }
  pen.fillStyle = theme.warning;
  if (evidence.value) [evidence.value.range.from, evidence.value.range.to].forEach(rule);
  pen.globalAlpha = 1;
  drawSelection(paper, box, view);

  const details = picked.value;
  if (details?.launch) drawArrow(paper, box, view, details.launch, details.span);
  for (const work of details?.work ?? []) if (details) drawArrow(paper, box, view, details.span, work);
}

function drawArrow({ pen, theme }: Paper, box: Box, view: Range, call: Span, work: Span): void {
  void layoutChanges.value;
  const [fromY, toY] = [call, work].map((span) => outlinedAt(span, pen.canvas));
  if (fromY === undefined || toY === undefined) return;
  const xOf = (time: number): number => clamp(xIn(box, view, time), -40, box.width + 40);
  const [fromX, toX] = [xOf(call.start_ns + call.duration_ns / 2), xOf(work.start_ns) + 1];
  // It meets the rows at their edges, so that it crosses no label of theirs.
  const down = Math.sign(toY - fromY);
  const [leaves, arrives] = [fromY + 8 * down, toY - 13 * down];
  pen.strokeStyle = pen.fillStyle = theme.text;
  pen.lineWidth = 1.5;
  pen.beginPath();
  pen.moveTo(fromX, leaves);
  pen.bezierCurveTo(fromX, arrives - 14 * down, toX, arrives - 24 * down, toX, arrives - 5 * down);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(toX - 4, arrives - 7 * down);
  pen.lineTo(toX, arrives);
  pen.lineTo(toX + 4, arrives - 7 * down);
  pen.fill();
}
