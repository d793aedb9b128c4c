import { untracked } from "@preact/signals";
import type { JSX } from "preact";
import {
  ABSENT,
  asWords,
  formatBytes,
  formatCount,
  formatMicroseconds,
  formatPercent,
  formatSi,
} from "../../base/format.ts";
import type { Token } from "../../base/theme.ts";
import { healthOf, seriesOf } from "../../data/devices.ts";
import { Loader } from "../../data/loader.ts";
import { lastReadout } from "../../data/readout.ts";
import { curveOf } from "../../data/samples.ts";
import { NoRows, scopeNote } from "../../parts/absences.tsx";
import type { Copy } from "../../state/documents.ts";
import { focusedReport } from "../../state/focus.ts";
import { feed, pulse } from "../../state/session.ts";
import { READOUT_PIXELS, TimeChart, type Trace } from "../../time/time_chart.tsx";
import { limitTrace } from "../../time/traces.ts";
import { Card, Empty, Meter } from "../../widgets/card.tsx";
import { type Curve, NO_CURVE } from "../../widgets/curve.ts";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";
import type { Device } from "../../wire/index.ts";

const LINK_DIRECTIONS: Readonly<Record<string, Token>> = { host_to_device: "blue", device_to_host: "orange" };
/** Bytes a second of one lane in one direction, after line coding, by PCIe generation. */
const PCIE_LANE = [0, 0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9, 15.125e9];

const loader = new Loader<ReadonlyMap<string, Curve>>({
  fetch: async (_, window) => {
    const { width, transfers } = await feed.ask("transfers", window);
    const curveOfRates = ({ start, bytes, busy_ns }: (typeof transfers)[number]): Curve => ({
      x: start,
      end: start.map((at, row) => Math.min(at + Math.max(width, busy_ns[row] as number), start[row + 1] ?? Infinity)),
      y: bytes.map((count, row) => (count > 0 ? (1e9 * count) / (busy_ns[row] as number) : Number.NaN)),
    });
    return (device) =>
      new Map(transfers.filter((one) => one.device === device).map((one) => [one.direction, curveOfRates(one)]));
  },
  margin: (length) => length / 2,
  refreshMs: 250,
});

interface Link {
  readonly name: string;
  readonly up: number;
  readonly down: number;
}

/** What `warpglass probe` measured, or else what the PCIe link is rated for. */
function linkOf(device: Device): Link | null {
  const [up, down] = [device.measured_upload_bytes_per_second, device.measured_download_bytes_per_second];
  if (up > 0) return { name: "Measured peak", up, down: down || up };
  const sensor = (name: string): number =>
    healthOf(device)?.sensors[name] ?? lastReadout(() => curveOf(seriesOf(device, name), READOUT_PIXELS));
  const [generation, lanes] = [sensor("pcie_generation_max"), sensor("pcie_width_max")];
  const peak = (PCIE_LANE[generation] ?? 0) * lanes;
  return peak > 0 ? { name: `PCIe ${generation}.0 x${lanes}`, up: peak, down: peak } : null;
}

export function TransferChart({ device }: { device: Device }): JSX.Element {
  void pulse.value;
  const curves = untracked(() => loader.read(device.id, READOUT_PIXELS));
  const link = linkOf(device);
  const traces = Object.entries(LINK_DIRECTIONS)
    .filter(([direction]) => curves?.has(direction))
    .map(
      ([direction, colour]): Trace => ({
        label: asWords(direction),
        colour,
        form: "bars",
        read: (pixels) => loader.read(device.id, pixels)?.get(direction) ?? NO_CURVE,
      }),
    );
  return (
    <TimeChart
      title="Transfers"
      note={`rate while copying${link ? "" : "; warpglass probe measures the link's peak"}`}
      span={6}
      height={150}
      y={{ unit: "B/s", from: 0 }}
      traces={
        traces.length > 0 ? [...traces, ...limitTrace(link?.name ?? "", link && Math.max(link.up, link.down))] : []
      }
      absent={<Empty title="No copies to or from the host in the view" />}
    />
  );
}

const COLUMNS: readonly Column<Copy>[] = [
  { title: "Copy", kind: "name", cell: ({ name }) => name, value: ({ name }) => name },
  numberColumn("Count", ({ count }) => count, formatCount),
  numberColumn("Bytes", ({ bytes }) => bytes, formatBytes),
  numberColumn("Mean size", ({ bytes, count }) => bytes && Math.round(bytes / count), formatBytes),
  numberColumn("Time", ({ total_us }) => total_us, formatMicroseconds),
  numberColumn(
    "Rate",
    ({ bytes_per_second }) => bytes_per_second,
    (rate) => formatSi(rate, "B/s"),
  ),
];

export function CopyTable({ device }: { device: Device }): JSX.Element {
  const copies = focusedReport.value?.copies ?? [];
  const link = linkOf(device);
  function shareOfPeak({ direction, bytes_per_second: rate }: Copy): number | null {
    if (!link || rate === null || !(direction in LINK_DIRECTIONS)) return null;
    return rate / (direction === "host_to_device" ? link.up : link.down);
  }
  function cell(copy: Copy): JSX.Element {
    const share = shareOfPeak(copy);
    if (share === null) return <span class="absent">{ABSENT}</span>;
    return (
      <span class="metered">
        <Meter share={share} />
        {formatPercent(100 * share)}
      </span>
    );
  }
  const columns = [...COLUMNS, { title: "Of the link's peak", kind: "number", value: shareOfPeak, cell } as const];
  return (
    <Card title="Copies" note={scopeNote()}>
      {copies.length === 0 ? <NoRows of="copies" /> : <Table label="Copies" columns={columns} rows={copies} />}
    </Card>
  );
}
