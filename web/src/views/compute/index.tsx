import type { JSX } from "preact";
import { reportOn, seriesOf } from "../../data/devices.ts";
import { NotMeasured } from "../../parts/absences.tsx";
import { verdict } from "../../state/session.ts";
import { DeviceView } from "../../time/device_view.tsx";
import { PipeRate, peakNote } from "../../time/pipe_rate.tsx";
import { TimeChart } from "../../time/time_chart.tsx";
import { deviceTrace } from "../../time/traces.ts";
import type { Device } from "../../wire/index.ts";
import { KernelTable } from "./kernel_table.tsx";
import { Roofline } from "./roofline.tsx";
import { RunningKernels } from "./running_kernels.tsx";

const HEIGHT = 104;

export const Compute = (): JSX.Element => <DeviceView cards={cardsOf} />;

function cardsOf(device: Device): JSX.Element {
  return (
    <>
      <Activity device={device} />
      <RunningKernels device={device} height={HEIGHT} />
      <PipeRate device={device} pipe="fp32" span={4} height={HEIGHT} />
      <Bandwidth device={device} />
      <TimeChart
        title="Temperature"
        span={4}
        height={HEIGHT}
        y={{ unit: "C", from: 0, to: 100 }}
        traces={[
          ...deviceTrace(device, "temperature_celsius", "Die", "orange", { filled: true }),
          ...deviceTrace(device, "memory_temperature_celsius", "Memory", "teal"),
          ...deviceTrace(device, "temperature_limit_celsius", "Limit", "grey", { dashed: true, isLevel: true }),
        ]}
        absent={<NotMeasured device={device} name="temperature_celsius" kind="sensors" />}
      />
      <KernelTable />
      <Roofline device={device} />
    </>
  );
}

function Activity({ device }: { device: Device }): JSX.Element {
  const hasCounters = seriesOf(device, "sm_active_pct") !== undefined;
  const traces = hasCounters
    ? [
        ...deviceTrace(device, "sm_active_max_pct", "Most active SM", "teal", { form: "bare" }),
        ...deviceTrace(device, "sm_active_min_pct", "Least active SM", "pink", { form: "bare" }),
        ...deviceTrace(device, "sm_active_pct", "Mean", "blue", { filled: true }),
      ]
    : deviceTrace(device, "busy_pct", "Some kernel running", "blue", { filled: true });
  return (
    <TimeChart
      title="SM activity"
      note={!hasCounters && traces.length > 0 && "no counters: one busy SM reads as 100%"}
      span={6}
      height={HEIGHT}
      y={{ unit: "%" }}
      traces={traces}
      absent={<NotMeasured device={device} name="sm_active_pct" kind="counters" />}
    />
  );
}

function Bandwidth({ device }: { device: Device }): JSX.Element {
  const peak = reportOn(device, verdict.value)?.ceilings.memory_bytes_per_second;
  const rates = [
    ...deviceTrace(device, "dram_read_bytes", "Read", "teal", { filled: true }),
    ...deviceTrace(device, "dram_write_bytes", "Write", "green"),
  ];
  const shares = [
    ...deviceTrace(device, "dram_pct", "Of peak", "teal", { filled: true }),
    ...deviceTrace(device, "memory_busy_pct", "Time busy", "green"),
  ];
  return (
    <TimeChart
      title="Memory bandwidth"
      note={peak && peakNote(peak, "B/s")}
      span={4}
      height={HEIGHT}
      y={rates.length > 0 ? { unit: "B/s", from: 0, to: peak?.value } : { unit: "%" }}
      traces={rates.length > 0 ? rates : shares}
      absent={<NotMeasured device={device} name="dram_read_bytes" kind="counters" />}
    />
  );
}
