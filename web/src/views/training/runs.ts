// What the Python package recorded, as docs/training.md lays it out.

import { computed } from "@preact/signals";
import { listed, sourceOf } from "../../data/devices.ts";
import { catalog } from "../../state/session.ts";
import type { Series } from "../../wire/index.ts";

export interface Layer {
  readonly name: string;
  readonly type: string;
  readonly parameters: number;
  readonly shape: readonly number[] | null;
  readonly inputs: readonly string[];
}

export interface Model {
  readonly model: string;
  readonly parameters: number;
  readonly layers: readonly Layer[];
}

export interface TrainingRun {
  readonly process: number;
  readonly series: ReadonlyMap<string, Series>;
  readonly models: readonly Model[];
}

export const METRICS = {
  activation_rms: "Activation",
  gradient_norm: "Gradient",
  weight_change: "Weight change",
} as const;
export type Metric = keyof typeof METRICS;

export const layerSeries = (run: TrainingRun, layer: Layer, metric: Metric): Series | undefined =>
  run.series.get(`layer/${layer.name}/${metric}`);

// Any program may write this through the C API, so nothing in it is taken on trust.
function modelOf(text: string): Model[] {
  const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  try {
    const { model, parameters, layers } = JSON.parse(text) as Record<string, unknown>;
    const layerOf = ({ name, type, parameters, shape, inputs }: Record<string, unknown>): Layer => ({
      name: String(name),
      type: String(type ?? ""),
      parameters: Number(parameters ?? 0),
      shape: shape ? list(shape).map(Number) : null,
      inputs: list(inputs).map(String),
    });
    const all = list(layers).map((layer) => layerOf(layer as Record<string, unknown>));
    return [{ model: String(model), parameters: Number(parameters), layers: all }];
  } catch {
    return [];
  }
}

export const trainingRuns = computed((): TrainingRun[] => {
  const sources = listed(catalog.sources).filter(({ kind }) => kind === "custom");
  const processes = new Set(
    sources.filter(({ name }) => name === "training" || name === "topology").map(({ process }) => process),
  );
  return [...processes].map((process) => {
    const isOwn = (series: Series): boolean =>
      sourceOf(series)?.name === "training" && sourceOf(series)?.process === process;
    return {
      process,
      series: new Map(
        listed(catalog.series)
          .filter(isOwn)
          .map((series) => [series.name, series]),
      ),
      models: sources
        .filter((source) => source.name === "topology" && source.process === process)
        .flatMap(({ method }) => modelOf(method)),
    };
  });
});
