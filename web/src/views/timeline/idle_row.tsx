import type { ComponentChildren, JSX } from "preact";
import { asWords, counted, formatDuration } from "../../base/format.ts";
import { lowerBound, type Range } from "../../base/scale.ts";
import { colourOfCause, meaningOfCause } from "../../data/idle_causes.ts";
import { idleStretches } from "../../data/spans.ts";
import { pickedPlace, selection } from "../../state/focus.ts";
import { type Box, fitText, xIn } from "../../widgets/axes.ts";
import type { Paper } from "../../widgets/canvas.tsx";
import { type Device, IDLE_CAUSES, type Idle } from "../../wire/index.ts";
import { Row, type Touch } from "./row.tsx";

interface Gap extends Range {
  readonly cause: string;
  readonly count: number;
  readonly idle: number;
}

function gapsWithin(blocks: readonly Idle[] | null, range: Range): Gap[] {
  return (blocks ?? []).flatMap(({ start, duration, covered, count, cause }) => {
    const gaps: Gap[] = [];
    for (let row = 0, last = lowerBound(start, range.to); row < last; row++) {
      const from = start[row] as number;
      const to = from + (duration[row] as number);
      if (to < range.from) continue;
      const why = IDLE_CAUSES[cause[row] as number] ?? "unexplained";
      gaps.push({ from, to, cause: why, count: count[row] as number, idle: covered[row] as number });
    }
    return gaps;
  });
}

/** When a device had nothing to do, coloured by cause. */
export function IdleRow({ device }: { device: Device }): JSX.Element {
  function draw({ pen, theme }: Paper, box: Box, view: Range): void {
    for (const { from, to, cause, idle } of gapsWithin(idleStretches.read(device.id, box.width), view)) {
      const left = Math.max(0, xIn(box, view, from));
      const width = Math.min(box.width, xIn(box, view, to)) - left;
      const isBucket = idle < to - from;
      const isLabelled = !isBucket && xIn(box, view, to) - xIn(box, view, from) > 44;
      pen.fillStyle = theme[colourOfCause(cause)];
      pen.globalAlpha = isLabelled ? 0.28 : 0.85 * Math.min(1, idle / (to - from));
      pen.fillRect(left, 2, width, box.height - 4);
      if (!isLabelled) continue;
      pen.globalAlpha = 1;
      pen.fillRect(left, box.height - 4, width, 2);
      pen.fillStyle = theme.text;
      pen.fillText(fitText(pen, `${asWords(cause)}  ${formatDuration(idle)}`, width - 8), left + 4, box.height / 2);
    }
  }

  const gapAt = ({ time, width }: Touch): Gap | undefined =>
    gapsWithin(idleStretches.read(device.id, width), { from: time, to: time }).at(-1);

  function describe(touch: Touch): ComponentChildren {
    const gap = gapAt(touch);
    if (!gap) return null;
    return (
      <>
        <strong>
          {asWords(gap.cause)}: {formatDuration(gap.idle)} {gap.count > 1 && `in ${counted(gap.count, "gap")}`}
        </strong>
        {meaningOfCause(gap.cause)}
      </>
    );
  }

  function select(touch: Touch): void {
    const gap = gapAt(touch);
    pickedPlace.value = null;
    selection.value = gap ? { from: gap.from, to: gap.to } : null;
  }

  return (
    <Row name="Idle, by cause" gutter="Idle, by cause" height={22} draw={draw} describe={describe} onPick={select} />
  );
}
