import type { JSX } from "preact";
import { formatSi } from "../base/format.ts";
import { reportOn, seriesOf } from "../data/devices.ts";
import { NotMeasured } from "../parts/absences.tsx";
import type { Peak } from "../state/documents.ts";
import { verdict } from "../state/session.ts";
import { type CardProps, Empty } from "../widgets/card.tsx";
import type { Device } from "../wire/index.ts";
import { TimeChart } from "./time_chart.tsx";
import { traceOf } from "./traces.ts";

const PIPES = {
  fp32: { title: "FP32 rate", unit: "FLOP/s", colour: "pink", label: "Estimate, at most" },
  tensor: { title: "Tensor rate", unit: "OP/s", colour: "violet", label: "Estimate, for 16-bit inputs" },
} as const;

export const peakNote = (peak: NonNullable<Peak>, unit: string): string =>
  `of ${formatSi(peak.value, unit)} ${peak.measured ? "measured" : "rated"}`;

interface Props extends Pick<CardProps, "span"> {
  readonly device: Device;
  readonly pipe: keyof typeof PIPES;
  readonly height: number;
}

/** A pipe's activity times its ceiling. Not all that a pipe does is a multiply and an add, so this is an upper bound. */
export function PipeRate({ device, pipe, ...layout }: Props): JSX.Element {
  const { title, unit, colour, label } = PIPES[pipe];
  const series = seriesOf(device, `${pipe}_active_pct`);
  const peak = reportOn(device, verdict.value)?.ceilings[`${pipe}_flops`];
  const absent = series ? (
    <Empty title="The ceiling is not known">
      <code>warpglass probe</code> measures it, for this and later runs.
    </Empty>
  ) : (
    <NotMeasured device={device} name={`${pipe}_active_pct`} kind="counters" />
  );
  return (
    <TimeChart
      {...layout}
      title={title}
      note={peak && peakNote(peak, unit)}
      y={{ unit, from: 0, to: peak?.value }}
      traces={peak ? traceOf(series, label, colour, { filled: true, factor: peak.value / 100 }) : []}
      absent={absent}
    />
  );
}
