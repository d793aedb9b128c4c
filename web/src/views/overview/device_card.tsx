import type { JSX } from "preact";
import { asSentence, asWords, counted, formatBytes, formatPercent } from "../../base/format.ts";
import { healthOf, isCpu, reportOn, seriesOf, streamsOf, titleOf, whyAbsent } from "../../data/devices.ts";
import { deviceParts, PartsBar } from "../../parts/time_account.tsx";
import type { DeviceProcess, HealthStatus } from "../../state/documents.ts";
import { verdict } from "../../state/session.ts";
import { StreamStrip } from "../../time/stream_strip.tsx";
import { Card } from "../../widgets/card.tsx";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";
import type { Device } from "../../wire/index.ts";
import { Gauge, type GaugeSpec } from "./gauge.tsx";

const TONES: Readonly<Record<HealthStatus, string>> = {
  unknown: "muted",
  healthy: "good",
  warning: "warning",
  critical: "critical",
  offline: "critical",
  error: "critical",
};

function gaugesOf(device: Device): GaugeSpec[] {
  const hasCounters = seriesOf(device, "sm_active_pct") !== undefined;
  const gauges: GaugeSpec[] = [
    hasCounters
      ? { title: "SMs active", name: "sm_active_pct", colour: "blue" }
      : { title: "Busy", name: "busy_pct", colour: "blue" },
    { title: "Tensor cores", name: "tensor_active_pct", colour: "violet", kind: "counters" },
    {
      title: "Memory",
      name: "memory_used_bytes",
      colour: "teal",
      limit: "memory_total_bytes",
      most: device.memory_bytes,
    },
    { title: "Temperature", name: "temperature_celsius", colour: "orange", limit: "temperature_limit_celsius" },
    { title: "Power", name: "power_watts", colour: "yellow", limit: "power_limit_watts" },
    { title: isCpu(device) ? "Clock" : "SM clock", name: "sm_clock_mhz", colour: "green", limit: "sm_clock_max_mhz" },
  ];
  return isCpu(device) ? gauges.filter(({ name }) => seriesOf(device, name)) : gauges;
}

export function DeviceCard({ device }: { device: Device }): JSX.Element {
  const [gauges, streams] = [gaugesOf(device), streamsOf(device)];
  return (
    <Card title={titleOf(device)} note={device.name} aside={<Summary device={device} />}>
      {gauges.some(({ name }) => seriesOf(device, name)) ? (
        <div class="gauges">
          {gauges.map((spec) => (
            <Gauge key={spec.name} device={device} spec={spec} />
          ))}
        </div>
      ) : (
        <>
          {streams.length > 0 && <StreamStrip streams={streams} height={Math.min(120, 40 + 20 * streams.length)} />}
          <p class="muted">
            Activity, memory, temperature and power are not known. {whyAbsent(device, "busy_pct", "sensors")}
          </p>
        </>
      )}
      <Health device={device} />
    </Card>
  );
}

function Summary({ device }: { device: Device }): JSX.Element {
  const [work, status] = [reportOn(device, verdict.value), healthOf(device)?.status];
  return (
    <>
      {work && work.span_us > 0 && (
        <>
          <span class="muted">
            {counted(work.kernels, "kernel")}, idle {formatPercent((100 * work.idle_us) / work.span_us)}
          </span>
          <div class="small-parts">
            <PartsBar parts={deviceParts(work)} />
          </div>
        </>
      )}
      {status && (
        <span class={`badge ${TONES[status]}`}>{status === "unknown" ? "Health unknown" : asWords(status)}</span>
      )}
    </>
  );
}

const PROCESS_COLUMNS: readonly Column<DeviceProcess>[] = [
  { title: "PID", kind: "number", cell: ({ pid }) => pid },
  { title: "User", cell: ({ user }) => user ?? "n/a" },
  { title: "Command", kind: "name", cell: ({ command }) => <span title={command ?? ""}>{command ?? "n/a"}</span> },
  numberColumn("Memory", ({ memory_bytes }) => memory_bytes, formatBytes),
  numberColumn("Busy", ({ busy_pct }) => busy_pct, formatPercent),
];

function Health({ device }: { device: Device }): JSX.Element | null {
  const health = healthOf(device);
  if (!health) return null;
  return (
    <>
      {health.trouble && <p class="critical">{health.trouble}</p>}
      {health.findings.map(({ status, summary, action }) => (
        <p key={summary}>
          <span class={`badge ${status === "healthy" ? "muted" : TONES[status]}`}>
            {status === "healthy" ? "Note" : asWords(status)}
          </span>{" "}
          {asSentence(summary)} {action !== "None" && <span class="muted">{asSentence(action)}</span>}
        </p>
      ))}
      {health.processes.length > 0 && (
        <Table label="Processes" columns={PROCESS_COLUMNS} rows={health.processes} page={4} />
      )}
    </>
  );
}
