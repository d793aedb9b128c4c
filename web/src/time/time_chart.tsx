import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { formatQuantity } from "../base/format.ts";
import type { Token } from "../base/theme.ts";
import { lastReadout, readout, readoutMeaning } from "../data/readout.ts";
import { cursor, isHovered, viewAt } from "../state/viewport.ts";
import { type Axis, PLOT_MARGINS } from "../widgets/axes.ts";
import { Card, type CardProps, Swatch } from "../widgets/card.tsx";
import type { Curve, Stroke } from "../widgets/curve.ts";
import { LineChart } from "../widgets/line_chart.tsx";
import { drawSelection, timeAxis } from "./axis.ts";
import { useTimeGestures } from "./gestures.ts";

/** The least resolution that a number beside a chart is read at. */
export const READOUT_PIXELS = 100;

export interface Trace extends Omit<Stroke, "colour"> {
  readonly label: string;
  readonly colour: Token;
  readonly read: (pixels: number) => Curve;
  /** Whether its number is its last value, and not its mean. */
  readonly isLevel?: boolean;
}

/** Gives the chart within it the gestures of the timeline. The present waits while it is being read. */
export function OnTimeAxis({ gutter, children }: { gutter?: number; children: ComponentChildren }): JSX.Element {
  const gestures = useTimeGestures(() => [gutter ?? PLOT_MARGINS.left, PLOT_MARGINS.right]);
  const hover = (isOver: boolean) => (): void => {
    isHovered.value = isOver;
  };
  useEffect(() => hover(false), []);
  return (
    <div class="on-time-axis" {...gestures} onPointerEnter={hover(true)} onPointerOut={hover(false)}>
      {children}
    </div>
  );
}

interface Props extends Omit<CardProps, "aside" | "children"> {
  readonly y: Partial<Axis>;
  readonly traces: readonly Trace[];
  readonly height?: number;
  /** Stands in for the chart when there are no traces. */
  readonly absent?: ComponentChildren;
}

export function TimeChart({ y, traces, height = 130, absent, ...card }: Props): JSX.Element {
  if (traces.length === 0) return <Card {...card}>{absent}</Card>;
  const axis = y.unit === "%" ? { from: 0, to: 100, ...y } : y;
  const plot = (pixels: number) => ({
    x: timeAxis(viewAt(pixels)),
    y: axis,
    lines: traces.map((trace) => ({ ...trace, curve: trace.read(pixels) })),
  });
  return (
    <Card {...card}>
      <Readings traces={traces} y={axis} />
      <OnTimeAxis>
        <LineChart
          label={`${card.title} over time`}
          plot={plot}
          height={height}
          cursor={cursor}
          decorate={drawSelection}
        />
      </OnTimeAxis>
    </Card>
  );
}

function Readings({ traces, y }: Pick<Props, "traces" | "y">): JSX.Element {
  return (
    <span class="legend">
      {traces.map(({ label, colour, read, isLevel }) => {
        const value = (isLevel ? lastReadout : readout)(() => read(READOUT_PIXELS));
        return (
          <span key={label} title={isLevel ? "the last value" : readoutMeaning()}>
            <Swatch colour={`var(--${colour})`} />
            {label}
            <b>{(Number.isNaN(value) ? null : y.format?.(value)) ?? formatQuantity(value, y.unit ?? "")}</b>
          </span>
        );
      })}
    </span>
  );
}
