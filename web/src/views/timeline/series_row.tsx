import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { formatQuantity } from "../../base/format.ts";
import { type Range, roundStep } from "../../base/scale.ts";
import type { Token } from "../../base/theme.ts";
import { formatReading, labelOf, sourceOf, unitOf } from "../../data/devices.ts";
import { lastReadout, readout, readoutMeaning } from "../../data/readout.ts";
import { curveOf } from "../../data/samples.ts";
import { READOUT_PIXELS } from "../../time/time_chart.tsx";
import type { Box } from "../../widgets/axes.ts";
import type { Paper } from "../../widgets/canvas.tsx";
import { drawCurve, extentOf, NO_CURVE } from "../../widgets/curve.ts";
import type { Series } from "../../wire/index.ts";
import { drawUncovered, Row } from "./row.tsx";

const HEIGHT = 38;

interface Props {
  readonly series: Series;
  readonly colour: Token;
  readonly label?: string;
}

export function SeriesRow({ series, colour, label = labelOf(series) }: Props): JSX.Element {
  const scale = useSignal("");
  function draw(paper: Paper, whole: Box, view: Range): void {
    const curve = curveOf(series, whole.width);
    const data = extentOf(curve, view);
    const y = { from: Math.min(0, data.from), to: topFor(data.to, series.unit) };
    drawUncovered(paper, whole, view, ({ id }) => id === series.source);
    if (!Number.isFinite(data.to)) {
      if (curve !== NO_CURVE) drawNote(paper, "no samples here");
      return;
    }
    const box = { ...whole, top: 3.5, height: whole.height - 4 };
    drawCurve(paper, box, curve, view, y, { colour: paper.theme[colour], filled: true });
    if (series.kind !== "mask" && series.unit !== "%") scale.value = formatQuantity(y.to, unitOf(series));
  }
  const gutter = (
    <>
      <span class="cut" title={series.help || series.name}>
        {label}
      </span>
      <Reading series={series} />
      <small class="scale" title="The top of the row">
        {scale}
      </small>
    </>
  );
  return <Row name={label} gutter={gutter} height={HEIGHT} draw={draw} />;
}

/** A round number, so that the scale stays still while the data moves. */
function topFor(most: number, unit: string): number {
  if (unit === "%" || unit === "C") return most <= 110 ? 100 : Math.ceil(most / 50) * 50;
  if (!(most > 0)) return 1;
  const size = unit === "B" ? 1024 ** Math.floor(Math.log2(most) / 10) : 1;
  const step = size * roundStep(most / size / 8);
  return (Math.floor(most / step) + 1) * step;
}

function drawNote({ pen, theme, width, height }: Paper, text: string): void {
  pen.fillStyle = theme.grey;
  pen.fillText(text, (width - pen.measureText(text).width) / 2, height / 2);
}

function Reading({ series }: { series: Series }): JSX.Element {
  const isLevel = series.kind === "mask" || series.kind === "cumulative" || sourceOf(series)?.kind === "custom";
  const text = formatReading(
    series,
    (isLevel ? lastReadout : readout)(() => curveOf(series, READOUT_PIXELS)),
  );
  return (
    <b class="reading cut" title={isLevel ? text : readoutMeaning()}>
      {text}
    </b>
  );
}
