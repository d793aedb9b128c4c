import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { asWords, formatCount } from "../../base/format.ts";
import { HUES } from "../../base/theme.ts";
import { shownDevice } from "../../data/devices.ts";
import { lastReadout } from "../../data/readout.ts";
import { curveOf } from "../../data/samples.ts";
import { catalog, isLive } from "../../state/session.ts";
import { TimeBar } from "../../time/time_bar.tsx";
import { READOUT_PIXELS, TimeChart } from "../../time/time_chart.tsx";
import { activityOf, deviceTrace, traceOf } from "../../time/traces.ts";
import { Empty } from "../../widgets/card.tsx";
import { LayerMap } from "./layer_map.tsx";
import { LoggedChart } from "./logged_chart.tsx";
import { Network } from "./network.tsx";
import { type TrainingRun, trainingRuns } from "./runs.ts";

const EXAMPLE = `import warpglass

warpglass.watch(model, optimizer)
for batch, labels in loader:
    ...
    warpglass.log(loss=loss, accuracy=accuracy)`;

const LEADING = ["loss", "accuracy", "learning_rate"];

export function Training(): JSX.Element {
  const [chosen, choose] = useState(0);
  const runs = trainingRuns.value;
  const run = runs.find(({ process }) => process === chosen) ?? runs[0];
  if (!run) {
    return (
      <Empty title={isLive.value ? "No program has logged its training yet" : "The program did not log its training"}>
        These lines put a run's loss and layers on the GPU's time axis. They do nothing while it is not recorded.
        <pre>{EXAMPLE}</pre>
      </Empty>
    );
  }
  const logged = [...run.series.values()].filter(
    ({ name }) => !/^layer\/|^step$|^learning_rate\/|^nonfinite$/.test(name),
  );
  const leading = LEADING.flatMap((name) => run.series.get(name) ?? []);
  const chart = (series: (typeof logged)[number], place: number, span: 4 | 6 | 12) => (
    <LoggedChart
      key={series.id}
      title={asWords(series.name)}
      series={series}
      colour={HUES[(place + 3) % 7] ?? "blue"}
      span={span}
    />
  );
  return (
    <>
      <TimeBar>
        <Step run={run} />
        {runs.length > 1 && (
          <select
            aria-label="Process"
            value={run.process}
            onChange={(event) => choose(Number(event.currentTarget.value))}
          >
            {runs.map(({ process }) => (
              <option key={process} value={process}>
                {titleOfProcess(process)}
              </option>
            ))}
          </select>
        )}
      </TimeBar>
      <div class="cards scrolls">
        {leading.map((series, place) => chart(series, place, ([12, 6] as const)[leading.length - 1] ?? 4))}
        {run.models.map((model) => [
          <Network key={`network ${model.layers[0]?.name}`} run={run} model={model} />,
          <LayerMap key={`map ${model.layers[0]?.name}`} run={run} model={model} />,
        ])}
        <DeviceActivity />
        {logged.filter((series) => !leading.includes(series)).map((series, place) => chart(series, place, 4))}
      </div>
    </>
  );
}

function titleOfProcess(id: number): string {
  const process = catalog.processes.get(id);
  return process?.rank === null ? `Process ${process.pid}` : `Rank ${process?.rank}`;
}

function Step({ run }: { run: TrainingRun }): JSX.Element {
  const step = lastReadout(() => curveOf(run.series.get("step"), READOUT_PIXELS));
  return (
    <>
      {run.series.has("nonfinite") && <span class="badge critical">NaN or infinity was logged</span>}
      <output class="step" aria-label="Step" aria-live="off">
        Step <b>{formatCount(step)}</b>
      </output>
    </>
  );
}

function DeviceActivity(): JSX.Element | null {
  const device = shownDevice.value;
  const activity = device && activityOf(device);
  if (!device || !activity) return null;
  const traces = [
    ...traceOf(activity.series, activity.label, "blue", { filled: true }),
    ...deviceTrace(device, "tensor_active_pct", "Tensor cores", "violet"),
  ];
  return (
    <TimeChart title="The GPU meanwhile" note={device.name} span={8} y={{ unit: "%" }} height={110} traces={traces} />
  );
}
