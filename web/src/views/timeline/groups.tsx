// Which rows the timeline has, and in what order.

import { computed, signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { HUES, type Token } from "../../base/theme.ts";
import { allSeriesOf, devices, listed, seriesOf, sourceOf, streamsOf, titleOf } from "../../data/devices.ts";
import { catalog } from "../../state/session.ts";
import type { Device, Process, Series, Track } from "../../wire/index.ts";
import { IdleRow } from "./idle_row.tsx";
import { SeriesRow } from "./series_row.tsx";
import { TrackRow } from "./track_row.tsx";

/** The rows that a device has until more are asked for. Each is the first of its names that the device gives. */
const FEATURED: readonly { readonly names: readonly string[]; readonly colour: Token }[] = [
  { names: ["sm_active_pct", "busy_pct"], colour: "blue" },
  { names: ["tensor_active_pct"], colour: "violet" },
  { names: ["fp32_active_pct"], colour: "pink" },
  { names: ["dram_pct", "dram_read_pct", "memory_busy_pct"], colour: "teal" },
  { names: ["dram_write_pct"], colour: "green" },
  { names: ["power_watts"], colour: "yellow" },
  { names: ["temperature_celsius"], colour: "orange" },
];
const FEATURED_OF_PROCESS = ["loss", "accuracy", "cpu_pct"];

export const hasGroups = computed(() =>
  [catalog.devices, catalog.tracks, catalog.series].some((table) => listed<unknown>(table).length > 0),
);

/** It outlasts a visit to another view. */
const folded = signal<ReadonlySet<string>>(new Set());

function Group(props: { id: string; title: string; note: string; children: ComponentChildren }): JSX.Element {
  const isOpen = !folded.value.has(props.id);
  const toggle = (): void => {
    folded.value = new Set(isOpen ? [...folded.value, props.id] : [...folded.value].filter((id) => id !== props.id));
  };
  return (
    <section aria-label={props.title}>
      <button type="button" class="group fold cut" aria-expanded={isOpen} onClick={toggle}>
        <b>{props.title}</b> <span class="muted">{props.note}</span>
      </button>
      {isOpen && props.children}
    </section>
  );
}

function MoreSeries({ series }: { series: readonly Series[] }): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  if (series.length === 0) return null;
  return (
    <>
      <div class="track">
        <button type="button" class="gutter fold muted" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {series.length} more series
        </button>
      </div>
      {isOpen && series.map((one, place) => <SeriesRow key={one.id} series={one} colour={HUES[place % 7] ?? "blue"} />)}
    </>
  );
}

const trackRows = (tracks: readonly Track[]): JSX.Element[] =>
  [...tracks].sort((a, b) => a.number - b.number).map((track) => <TrackRow key={track.id} track={track} />);

function DeviceGroup({ device }: { device: Device }): JSX.Element {
  const featured = FEATURED.flatMap(({ names, colour }) => {
    const series = seriesOf(device, ...names);
    return series ? [{ series, colour }] : [];
  });
  const streams = streamsOf(device);
  return (
    <Group id={`device ${device.id}`} title={titleOf(device)} note={device.name}>
      {featured.map(({ series, colour }) => (
        <SeriesRow key={series.id} series={series} colour={colour} />
      ))}
      <MoreSeries series={allSeriesOf(device).filter((series) => !featured.some((row) => row.series === series))} />
      {streams.length > 0 && <IdleRow device={device} />}
      {trackRows(streams)}
    </Group>
  );
}

/** The threads and the series that are of a process and of no device. Without a process, those of nothing. */
function ProcessGroup({ process }: { process?: Process }): JSX.Element | null {
  const isOwn = (owner?: { process: number; device: number }): boolean =>
    owner?.process === (process?.id ?? 0) && !owner.device;
  const threads = listed(catalog.tracks).filter(isOwn);
  const series = listed(catalog.series).filter((one) => isOwn(sourceOf(one)));
  if (threads.length + series.length === 0) return null;
  const isFeatured = ({ name }: Series): boolean => FEATURED_OF_PROCESS.includes(name);
  const title = !process ? "Host" : process.rank === null ? `Process ${process.pid}` : `Rank ${process.rank}`;
  return (
    <Group id={`process ${process?.id}`} title={title} note={process?.command ?? ""}>
      {trackRows(threads)}
      {series.filter(isFeatured).map((one) => (
        <SeriesRow key={one.id} series={one} colour={one.name === "cpu_pct" ? "grey" : "orange"} />
      ))}
      <MoreSeries series={series.filter((one) => !isFeatured(one))} />
    </Group>
  );
}

export function Groups(): JSX.Element {
  // What a program uses comes first, then the program, then the devices that it leaves alone.
  const [used, unused] = [true, false].map((isUsed) =>
    devices.value
      .filter((device) => streamsOf(device).length > 0 === isUsed)
      .map((device) => <DeviceGroup key={device.id} device={device} />),
  );
  return (
    <>
      {used}
      {listed(catalog.processes).map((process) => (
        <ProcessGroup key={process.id} process={process} />
      ))}
      {unused}
      <ProcessGroup />
    </>
  );
}
