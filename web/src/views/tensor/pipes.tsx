import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { seriesOf } from "../../data/devices.ts";
import { curveOf } from "../../data/samples.ts";
import { NotMeasured } from "../../parts/absences.tsx";
import { cursor, viewAt } from "../../state/viewport.ts";
import { drawSelection } from "../../time/axis.ts";
import { OnTimeAxis } from "../../time/time_chart.tsx";
import { timeField } from "../../time/time_field.ts";
import { Card, Choice } from "../../widgets/card.tsx";
import { Columns } from "../../widgets/curve.ts";
import type { Field } from "../../widgets/field.ts";
import { HeatLegend, HeatMap } from "../../widgets/heat_map.tsx";
import { Surface } from "../../widgets/surface.tsx";
import type { Device, Series } from "../../wire/index.ts";

const PERCENT = { from: 0, to: 100, unit: "%" };

interface Pipe {
  readonly label: string;
  /** Its activity is their sum. */
  readonly series: readonly Series[];
}

function pipesOf(device: Device): Pipe[] {
  const pipe = (label: string, ...names: string[]): Pipe => ({
    label,
    series: names.flatMap((name) => seriesOf(device, name) ?? []),
  });
  return [
    pipe("Tensor", "tensor_active_pct"),
    pipe("FP32", "fp32_active_pct"),
    pipe("FP64", "fp64_active_pct"),
    pipe("L2", "l2_throughput_pct"),
    seriesOf(device, "dram_pct", "dram_read_pct")?.name === "dram_pct"
      ? pipe("DRAM", "dram_pct")
      : pipe("DRAM", "dram_read_pct", "dram_write_pct"),
  ];
}

function fieldOf(pipes: readonly Pipe[], pixels: number): Field {
  const columns = Math.ceil(pixels);
  const rows = pipes.map(({ label, series }) => {
    const means = series.map((one) => new Columns(curveOf(one, columns), viewAt(columns), columns).mean);
    return { label, values: means.reduce((sum, more) => sum.map((value, at) => value + (more[at] as number))) };
  });
  return timeField(rows, columns, PERCENT);
}

/** A surface would blend each pipe into the next, so each becomes a ridge of its own, between rows of zero. */
function asRidges(field: Field): Field {
  const profile = [0, 0, 1, 1, 1, 1, 0, 0];
  const values = new Float32Array(field.values.length * profile.length).map((_, cell) => {
    const [row, column] = [Math.floor(cell / field.columns), cell % field.columns];
    const value = field.values[Math.floor(row / profile.length) * field.columns + column] as number;
    return value * (profile[row % profile.length] as number);
  });
  return { ...field, values, rows: field.rows * profile.length };
}

export function Pipes({ device }: { device: Device }): JSX.Element {
  const [form, setForm] = useState<"map" | "surface">("map");
  const all = pipesOf(device);
  const pipes = all.filter(({ series }) => series.length > 0);
  if (pipes.length === 0) {
    return (
      <Card title="Pipes">
        <NotMeasured device={device} name="tensor_active_pct" kind="counters" />
      </Card>
    );
  }
  const missing = all.filter((pipe) => !pipes.includes(pipe)).map(({ label }) => label);
  const aside = (
    <>
      <HeatLegend z={PERCENT} />
      <Choice label="Form" options={{ map: "Heat map", surface: "Surface" }} value={form} onChange={setForm} />
    </>
  );
  return (
    <Card
      title="Pipes"
      note={`share of peak${missing.length > 0 ? `; not sampled: ${missing.join(", ")}` : ""}`}
      aside={aside}
    >
      {form === "map" ? (
        <OnTimeAxis>
          <HeatMap
            label="Activity of each pipe over time"
            field={(pixels) => fieldOf(pipes, pixels)}
            height={28 * pipes.length + 28}
            cursor={cursor}
            decorate={drawSelection}
          />
        </OnTimeAxis>
      ) : (
        <Surface
          label="Activity of each pipe over time, as a surface"
          field={(columns) => asRidges(fieldOf(pipes, columns))}
          height={400}
        />
      )}
    </Card>
  );
}
