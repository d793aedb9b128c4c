import type { JSX } from "preact";
import { ABSENT, formatAgainst } from "../../base/format.ts";
import type { Token } from "../../base/theme.ts";
import { healthOf, seriesOf, whyAbsent } from "../../data/devices.ts";
import { lastReadout, readout, readoutMeaning } from "../../data/readout.ts";
import { curveOf } from "../../data/samples.ts";
import { cursor, viewAt } from "../../state/viewport.ts";
import { drawSelection } from "../../time/axis.ts";
import { useTimeGestures } from "../../time/gestures.ts";
import { READOUT_PIXELS } from "../../time/time_chart.tsx";
import { Canvas, type Paper } from "../../widgets/canvas.tsx";
import { drawCurve } from "../../widgets/curve.ts";
import { drawCursor, fitted } from "../../widgets/line_chart.tsx";
import type { Device, Series } from "../../wire/index.ts";

export interface GaugeSpec {
  readonly title: string;
  readonly name: string;
  readonly colour: Token;
  readonly kind?: "counters";
  /** The series of its limit, and the limit where there is no such series. */
  readonly limit?: string;
  readonly most?: number;
}

interface Props {
  readonly device: Device;
  readonly spec: GaugeSpec;
}

/** A value beside its limit, over its recent course. */
export function Gauge({ device, spec }: Props): JSX.Element {
  const series = seriesOf(device, spec.name);
  const gestures = useTimeGestures(() => [0, 0]);
  if (!series) {
    const why = whyAbsent(device, spec.name, spec.kind ?? "sensors");
    return (
      <div class="gauge" title={why}>
        <span class="muted">{spec.title}</span>
        <b class="absent">{ABSENT}</b>
        <small class="muted">{why}</small>
      </div>
    );
  }

  function draw(paper: Paper): void {
    const box = { left: 0, top: 1, width: paper.width, height: paper.height - 2 };
    const [view, curve] = [viewAt(box.width), curveOf(series, box.width)];
    const y = fitted({ from: 0, to: ["%", "C"].includes(series?.unit ?? "") ? 100 : undefined }, [{ curve }], view);
    const most = Math.max(y.to, limitOf({ device, spec }) || 0);
    drawCurve(paper, box, curve, view, { from: 0, to: most }, { colour: paper.theme[spec.colour], filled: true });
    drawSelection(paper, box, view);
    drawCursor(paper, box, view, cursor.value);
  }

  return (
    <div class="gauge">
      <Reading device={device} spec={spec} series={series} />
      <div class="plot" {...gestures}>
        <Canvas label={`${spec.title} over time`} draw={draw} />
      </div>
    </div>
  );
}

function limitOf({ device, spec: { limit, most } }: Props): number | undefined {
  if (!limit) return undefined;
  const present = healthOf(device)?.sensors[limit];
  return present || lastReadout(() => curveOf(seriesOf(device, limit), READOUT_PIXELS)) || most || undefined;
}

function Reading({ series, ...props }: Props & { series: Series }): JSX.Element {
  const value = readout(() => curveOf(series, READOUT_PIXELS));
  const meaning = readoutMeaning();
  return (
    <>
      <span class="muted cut" title={series.help}>
        {props.spec.title}
        {meaning.startsWith("mean") && ", mean"}
      </span>
      <b title={meaning}>{formatAgainst(value, limitOf(props), series.unit)}</b>
    </>
  );
}
