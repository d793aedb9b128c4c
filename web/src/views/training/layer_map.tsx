import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatPlain } from "../../base/format.ts";
import { clamp } from "../../base/scale.ts";
import { curveOf } from "../../data/samples.ts";
import { cursor, viewAt } from "../../state/viewport.ts";
import { drawSelection } from "../../time/axis.ts";
import { OnTimeAxis } from "../../time/time_chart.tsx";
import { timeField } from "../../time/time_field.ts";
import { Card, Choice, Empty } from "../../widgets/card.tsx";
import { Columns } from "../../widgets/curve.ts";
import type { Field } from "../../widgets/field.ts";
import { HeatLegend, HeatMap } from "../../widgets/heat_map.tsx";
import { layerSeries, METRICS, type Metric, type Model, type TrainingRun } from "./runs.ts";

const GUTTER = 110;
const PIXELS_A_COLUMN = 2;
const MOST_DECADES = 8;

/** One reading of every layer over time, in logarithmic colours, so that a gradient that dies out or blows up shows. */
export function LayerMap({ run, model }: { run: TrainingRun; model: Model }): JSX.Element {
  const [metric, setMetric] = useState<Metric>("gradient_norm");
  const [decades, setDecades] = useState({ from: -3, to: 0 });
  const z = {
    ...decades,
    format: (power: number) => (Number.isInteger(power) ? `1e${power}` : formatPlain(10 ** power)),
  };
  const layers = model.layers.filter((layer) => layerSeries(run, layer, metric));

  function field(pixels: number): Field {
    const columns = Math.ceil(pixels / PIXELS_A_COLUMN);
    const rows = layers.map((layer) => {
      const { mean } = new Columns(curveOf(layerSeries(run, layer, metric), columns), viewAt(columns), columns);
      return { label: layer.name, values: mean.map(Math.log10) };
    });
    let [least, most] = [Infinity, -Infinity];
    for (const { values } of rows) {
      const powers = values.filter(Number.isFinite);
      [least, most] = [Math.min(least, ...powers), Math.max(most, ...powers)];
    }
    const to = Math.floor(most) + 1;
    const from = Math.max(Math.floor(least), to - MOST_DECADES);
    if (Number.isFinite(to) && (from !== decades.from || to !== decades.to)) setDecades({ from, to });
    return timeField(rows, columns, z);
  }

  return (
    <Card
      title="Layers"
      span={5}
      aside={<Choice label="Reading" options={METRICS} value={metric} onChange={setMetric} />}
    >
      {layers.length === 0 ? (
        <Empty title="Not measured">
          It comes with the first measured step. Weight change needs the optimizer in watch().
        </Empty>
      ) : (
        <>
          <HeatLegend z={z} />
          <OnTimeAxis gutter={GUTTER}>
            <HeatMap
              label={`${METRICS[metric]} of each layer over time`}
              field={field}
              gutter={GUTTER}
              height={clamp(25 * model.layers.length, 120, 640)}
              cursor={cursor}
              decorate={drawSelection}
            />
          </OnTimeAxis>
        </>
      )}
    </Card>
  );
}
