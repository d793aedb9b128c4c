import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { colourOfName } from "../../base/colours.ts";
import { counted, formatCount, formatPlain, formatSi } from "../../base/format.ts";
import { lastReadout } from "../../data/readout.ts";
import { curveOf } from "../../data/samples.ts";
import { READOUT_PIXELS } from "../../time/time_chart.tsx";
import { Card, Meter } from "../../widgets/card.tsx";
import { LoggedChart } from "./logged_chart.tsx";
import { type Layer, layerSeries, METRICS, type Metric, type Model, type TrainingRun } from "./runs.ts";

/** As in the style sheet. */
const ROW = 25;
const FIRST_LAYERS = 40;
const LANE = 7;
const MOST_LANES = 6;
// A bar spans this many powers of ten below the largest layer's value.
const BAR_DECADES = 4;
const METRIC_NAMES = Object.keys(METRICS) as Metric[];
const COLOURS = { activation_rms: "teal", gradient_norm: "orange", weight_change: "violet" } as const;

interface Props {
  readonly run: TrainingRun;
  readonly model: Model;
}

/** The layers in the order in which they run, with the connections between them and their latest readings. */
export function Network({ run, model }: Props): JSX.Element {
  const [count, setCount] = useState(FIRST_LAYERS);
  const [pickedName, pick] = useState<string | null>(null);
  const layers = model.layers.slice(0, count);
  const picked = layers.find(({ name }) => name === pickedName);
  const note = `${model.model}: ${counted(model.layers.length, "layer")}, ${formatSi(model.parameters, "")} parameters`;
  return (
    <>
      {picked &&
        METRIC_NAMES.map((metric) => {
          const series = layerSeries(run, picked, metric);
          const title = `${METRICS[metric]} of ${picked.name}`;
          return series && <LoggedChart key={metric} title={title} series={series} colour={COLOURS[metric]} span={4} />;
        })}
      <Card title="Network" note={note} span={7}>
        <div class="network">
          <Graph layers={layers} picked={picked} />
          <LayerTable
            run={run}
            layers={layers}
            picked={picked}
            onPick={(layer) => pick(layer === picked ? null : layer.name)}
          />
        </div>
        {count < model.layers.length && (
          <button type="button" class="link" onClick={() => setCount(count * 4)}>
            Show more of the {formatCount(model.layers.length)} layers
          </button>
        )}
      </Card>
    </>
  );
}

/**
 * Neighbours are joined by a straight line. A connection that skips layers goes round them, in the first free lane. In a
 * residual network every block feeds all later ones, so only the picked layer shows more than its nearest such input.
 */
function Graph({ layers, picked }: { layers: readonly Layer[]; picked: Layer | undefined }): JSX.Element {
  const rows = new Map(layers.map(({ name }, row) => [name, row]));
  const edges = layers
    .flatMap((layer, to) => {
      const inputs = layer.inputs.flatMap((input) => rows.get(input) ?? []).sort((a, b) => b - a);
      const count = layer === picked ? inputs.length : 2;
      return inputs.slice(0, count).map((from) => ({ from, to }));
    })
    .sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  const taken: { from: number; to: number; lane: number }[] = [];
  for (const edge of edges) {
    const [from, to] = [Math.min(edge.from, edge.to), Math.max(edge.from, edge.to)];
    const crossed = new Set(taken.filter((other) => other.from < to && from < other.to).map(({ lane }) => lane));
    let lane = to - from === 1 ? 0 : 1;
    while (lane > 0 && lane < MOST_LANES && crossed.has(lane)) lane++;
    taken.push({ from, to, lane });
  }
  const x = 8 + LANE * (1 + Math.max(0, ...taken.map(({ lane }) => lane)));
  const yOf = (row: number): number => (row + 1.5) * ROW;
  return (
    <svg width={x + 8} height={(layers.length + 1) * ROW} role="img" aria-label="Connections between the layers">
      {taken.map(({ from, to, lane }) => {
        const [top, bottom, side] = [yOf(from), yOf(to), lane === 0 ? x : x - LANE * (lane + 1)];
        const d = `M${x} ${top}Q${side} ${top} ${side} ${top + 12}V${bottom - 12}Q${side} ${bottom} ${x} ${bottom}`;
        return <path key={`${from} ${to}`} class={lane === 0 ? "" : "skip"} d={d} />;
      })}
      {layers.map(({ name, type, parameters }, row) => (
        <circle key={name} cx={x} cy={yOf(row)} r={parameters > 0 ? 5.5 : 3.5} fill={colourOfName(type)} />
      ))}
    </svg>
  );
}

interface TableProps {
  readonly run: TrainingRun;
  readonly layers: readonly Layer[];
  readonly picked: Layer | undefined;
  readonly onPick: (layer: Layer) => void;
}

function LayerTable({ run, layers, picked, onPick }: TableProps): JSX.Element {
  const columns = METRIC_NAMES.map((metric) => {
    const values = layers.map((layer) => lastReadout(() => curveOf(layerSeries(run, layer, metric), READOUT_PIXELS)));
    return { metric, values, most: Math.max(...values.filter(Number.isFinite)) };
  });
  return (
    <table aria-label="Layers">
      <thead>
        <tr>
          <th>Layer</th>
          <th>Output</th>
          <th class="number">Params</th>
          {METRIC_NAMES.map((metric) => (
            <th key={metric} class="number" title={`Bars are logarithmic, over ${BAR_DECADES} powers of ten`}>
              {METRICS[metric]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {layers.map((layer, row) => (
          <tr
            key={layer.name}
            tabIndex={0}
            aria-current={layer === picked || undefined}
            onClick={() => onPick(layer)}
            onKeyDown={(event) => event.key === "Enter" && onPick(layer)}
          >
            <td class="name" title={layer.name}>
              {layer.name} <span class="muted">{layer.type}</span>
            </td>
            <td class="muted">{layer.shape?.join("×")}</td>
            <td class="number">{layer.parameters > 0 && formatSi(layer.parameters, "")}</td>
            {columns.map(({ metric, values, most }) => (
              <td key={metric} class="number">
                {layerSeries(run, layer, metric) && (
                  <span class="metered wide">
                    <Meter
                      share={1 + Math.log10((values[row] as number) / most) / BAR_DECADES}
                      colour={`var(--${COLOURS[metric]})`}
                    />
                    {formatPlain(values[row])}
                  </span>
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
