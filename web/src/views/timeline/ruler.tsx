import type { JSX } from "preact";
import { asWords, formatDuration } from "../../base/format.ts";
import { lengthOf, type Range } from "../../base/scale.ts";
import type { Token } from "../../base/theme.ts";
import { titleOf } from "../../data/devices.ts";
import { faults } from "../../data/spans.ts";
import { evidence, selection } from "../../state/focus.ts";
import { catalog, debug, hello, pulse } from "../../state/session.ts";
import { cursor, view, viewAt } from "../../state/viewport.ts";
import { formatTimeIn, timeAxis } from "../../time/axis.ts";
import { type Box, xIn } from "../../widgets/axes.ts";
import { Canvas, type Paper } from "../../widgets/canvas.tsx";
import { hideTooltip, showTooltip } from "../../widgets/tooltip.tsx";
import { touchOf } from "./row.tsx";

export interface Flag {
  readonly time: number;
  readonly colour: Token;
  readonly title: string;
  readonly text: string;
}

/** Faults, and the hits of breakpoints. */
export function flags(): Flag[] {
  return [
    ...(debug.value?.hits ?? []).map(
      ({ time_ns, rule, summary }): Flag => ({ time: time_ns, colour: "violet", title: rule, text: summary }),
    ),
    ...(faults.read(0, 1) ?? []).map(({ time_ns, kind, device, text }): Flag => {
      const victim = catalog.devices.get(device);
      return {
        time: time_ns,
        colour: "critical",
        title: asWords(kind) + (victim ? ` on ${titleOf(victim)}` : ""),
        text,
      };
    }),
  ];
}

function drawTag({ pen, theme, width }: Paper, text: string, middle: number, top: number, colour: Token): void {
  const across = pen.measureText(text).width + 10;
  const left = Math.max(0, Math.min(width - across, middle - across / 2));
  pen.fillStyle = theme[colour];
  pen.beginPath();
  pen.roundRect(left, top, across, 15, 3);
  pen.fill();
  pen.fillStyle = theme.surface;
  pen.fillText(text, left + 5, top + 8);
}

function drawBracket(paper: Paper, box: Box, shown: Range, range: Range, text: string, colour: Token): void {
  if (range.to < shown.from || range.from > shown.to) return;
  const [left, right] = [Math.max(0, xIn(box, shown, range.from)), Math.min(box.width, xIn(box, shown, range.to))];
  paper.pen.fillStyle = paper.theme[colour];
  paper.pen.fillRect(left, box.height - 2, Math.max(1, right - left), 2);
  drawTag(paper, text, (left + right) / 2, box.height - 16, colour);
}

function draw(paper: Paper): void {
  const { pen, theme, width, height } = paper;
  const [box, shown] = [{ left: 0, top: 0, width, height }, viewAt(width)];
  for (const { value, label } of timeAxis(shown).ticks?.(width) ?? []) {
    const x = Math.round(xIn(box, shown, value));
    pen.fillStyle = theme.border;
    pen.fillRect(x, 0, 1, height);
    pen.fillStyle = theme.muted;
    pen.fillText(label, x + 5, 10);
  }
  for (const { time, colour } of flags()) {
    const x = xIn(box, shown, time);
    if (x < -6 || x > width + 6) continue;
    pen.fillStyle = theme[colour];
    pen.beginPath();
    pen.moveTo(x - 6, height - 11);
    pen.lineTo(x + 6, height - 11);
    pen.lineTo(x, height);
    pen.fill();
  }
  if (evidence.value) {
    const { range, label } = evidence.value;
    drawBracket(paper, box, shown, range, `${asWords(label)}: ${formatDuration(lengthOf(range))}`, "warning");
  }
  if (selection.value)
    drawBracket(paper, box, shown, selection.value, formatDuration(lengthOf(selection.value)), "accent");
  if (cursor.value !== null)
    drawTag(paper, formatTimeIn(shown, cursor.value), xIn(box, shown, cursor.value), 2, "text");
}

function describeFlag(event: PointerEvent): void {
  const { time, slack } = touchOf(event);
  const flag = flags().findLast((near) => Math.abs(near.time - time) < 2 * slack);
  showTooltip(event, flag && [<strong key="title">{flag.title}</strong>, flag.text]);
}

export function Ruler(): JSX.Element {
  return (
    <div class="track ruler">
      <WallClock />
      <div class="plot">
        <Canvas label="Time axis" draw={draw} onPointerMove={describeFlag} onPointerLeave={hideTooltip} />
      </div>
    </div>
  );
}

const wallTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

function WallClock(): JSX.Element {
  void pulse.value;
  const origin = hello.value?.origin_unix_ms ?? null;
  return (
    <div class="gutter muted" title="The time at the left edge">
      {origin === null ? "Time from the start" : wallTime.format(origin + view.peek().from / 1e6)}
    </div>
  );
}
