// Finds a device's series, and its place in the report and in the health document.

import { computed } from "@preact/signals";
import { asSentence, asWords, formatQuantity, isKnown } from "../base/format.ts";
import type { DeviceHealth, DeviceReport, Report } from "../state/documents.ts";
import { chosenDevice } from "../state/focus.ts";
import { catalog, health, structure, verdict } from "../state/session.ts";
import type { Device, Series, Source, Track } from "../wire/index.ts";

export function listed<Row>(table: Map<number, Row>): Row[] {
  void structure.value;
  return [...table.values()];
}

export const devices = computed(() =>
  listed(catalog.devices).sort((a, b) => a.host - b.host || a.device_index - b.device_index),
);

export const streamsOf = (device: Device): Track[] =>
  listed(catalog.tracks)
    .filter((track) => track.device === device.id)
    .sort((a, b) => a.number - b.number);

export const sourceOf = (series: Series): Source | undefined => catalog.sources.get(series.source);

/** The counters are the finest source, and a series whose last reading failed is the last resort. */
const rankOf = (series: Series): number => (series.absent ? 0 : sourceOf(series)?.kind === "counters" ? 2 : 1);

/** By device and name. */
const seriesByDevice = computed(() => {
  const found = new Map<number, Map<string, Series>>();
  for (const series of listed(catalog.series).sort((a, b) => rankOf(a) - rankOf(b) || a.id - b.id)) {
    const device = sourceOf(series)?.device ?? 0;
    found.set(device, (found.get(device) ?? new Map()).set(series.name, series));
  }
  return found;
});

// Absence is of the last reading that failed, so a series that has it may still have values.
function hasValues(series: Series, device: Device): boolean {
  if (!series.absent) return true;
  const report = verdict.value;
  const place = report?.devices.indexOf(reportOn(device, report) as DeviceReport);
  const sources = report?.sources.filter((source) => source.device === place) ?? [];
  return sources.some((source) => source.series.some(({ name, samples }) => name === series.name && samples > 0));
}

export const allSeriesOf = (device: Device): Series[] =>
  [...(seriesByDevice.value.get(device.id)?.values() ?? [])]
    .filter((series) => hasValues(series, device))
    .sort((a, b) => a.id - b.id);

/** Of the names that the device gives, the first from its best source. */
export function seriesOf(device: Device, ...names: string[]): Series | undefined {
  const all = seriesByDevice.value.get(device.id);
  const given = names.flatMap((name) => all?.get(name) ?? []).filter((series) => hasValues(series, device));
  return given.sort((a, b) => rankOf(b) - rankOf(a))[0];
}

/** A sentence on why a device has no such series. */
export function whyAbsent(device: Device, name: string, kind: "counters" | "sensors"): string {
  const absent = seriesByDevice.value.get(device.id)?.get(name)?.absent;
  if (absent) return `It could not be read: ${absent.replaceAll("_", " ")}.`;
  const source = listed(catalog.sources).find((source) => source.device === device.id && source.kind === kind);
  if (source?.why) return asSentence(source.why);
  if (source) return `It is not among the ${kind} that were sampled.`;
  return kind === "counters"
    ? "No hardware counters were sampled. Run warpglass doctor to see whether they can be."
    : "No sensors were read for this device.";
}

// The sensors' own labels speak of a GPU.
const CPU_LABELS: Readonly<Record<string, string>> = { busy_pct: "Busy", sm_clock_mhz: "Clock" };

export function labelOf(series: Series): string {
  const isOfCpu = isCpu(catalog.devices.get(sourceOf(series)?.device ?? 0));
  return (isOfCpu && CPU_LABELS[series.name]) || series.label || asWords(series.name);
}

export const unitOf = (series: Series): string => (series.kind === "amount" ? `${series.unit}/s` : series.unit);

const THROTTLE_REASONS = [
  "idle",
  "application clocks",
  "power cap",
  "hardware slowdown",
  "sync boost",
  "software thermal slowdown",
  "hardware thermal slowdown",
  "power brake",
  "display clocks",
];

export function formatReading(series: Series, value: number): string {
  if (series.name !== "throttle_reasons" || !isKnown(value)) return formatQuantity(value, unitOf(series));
  return THROTTLE_REASONS.filter((_, bit) => (value >> bit) & 1).join(", ") || "nothing";
}

/** `serve` watches the host's processor as a device too. */
export const isCpu = (device: Device | undefined): boolean => device?.uuid === "CPU";

export function titleOf(device: Device): string {
  const host = catalog.hosts.size > 1 ? `${catalog.hosts.get(device.host)?.name ?? ""} ` : "";
  if (isCpu(device)) return `${host}CPU`;
  return device.device_index < 0 ? `${host}Device` : `${host}GPU ${device.device_index}`;
}

export const healthOf = (device: Device): DeviceHealth | undefined =>
  health.value?.devices.find(({ uuid }) => uuid === device.uuid);

export function reportOn(device: Device, report: Report | null): DeviceReport | undefined {
  const host = catalog.hosts.get(device.host)?.name ?? "";
  return report?.devices.find((other) =>
    other.uuid && device.uuid
      ? other.uuid === device.uuid
      : other.index === device.device_index && (other.host ?? "") === host,
  );
}

/** The chosen one, else the one that the verdict judges, else the first that did work. */
export const shownDevice = computed((): Device | undefined => {
  const judged = verdict.value?.devices[verdict.value.steady?.device ?? -1];
  return (
    devices.value.find(({ id }) => id === chosenDevice.value) ??
    devices.value.find((device) => judged && reportOn(device, verdict.value) === judged) ??
    devices.value.find((device) => streamsOf(device).length > 0) ??
    devices.value[0]
  );
});
