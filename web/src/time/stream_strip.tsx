import type { JSX } from "preact";
import type { Slice } from "../data/lanes.ts";
import { trackLanes } from "../data/spans.ts";
import { visitKernel } from "../state/focus.ts";
import { cursor, viewAt } from "../state/viewport.ts";
import { drawCursor } from "../widgets/line_chart.tsx";
import type { Track } from "../wire/index.ts";
import { drawSelection, timeAxis } from "./axis.ts";
import { OnTimeAxis } from "./time_chart.tsx";
import { WorkStrip } from "./work_strip.tsx";

export const MOST_STREAMS = 6;

export const workOn = (stream: Track, pixels: number): readonly Slice[] =>
  trackLanes.read(stream.id, pixels)?.work?.[0] ?? [];

/** The work of a device's busiest streams, on the time axis. */
export function StreamStrip({ streams, height }: { streams: readonly Track[]; height: number }): JSX.Element {
  const strip = (pixels: number) => {
    const all = streams.map((stream) => ({ label: `Str. ${stream.number}`, slices: workOn(stream, pixels) }));
    const busiest = [...all].sort((a, b) => b.slices.length - a.slices.length).slice(0, MOST_STREAMS);
    return { x: timeAxis(viewAt(pixels)), lanes: all.filter((lane) => busiest.includes(lane)) };
  };
  return (
    <OnTimeAxis>
      <WorkStrip
        label="Kernels and copies on each stream"
        strip={strip}
        height={height}
        onPick={(slice) => slice.kind === "kernel" && visitKernel(slice.text, slice.from)}
        decorate={(paper, box, x) => {
          drawSelection(paper, box, x);
          drawCursor(paper, box, x, cursor.value);
        }}
      />
    </OnTimeAxis>
  );
}
