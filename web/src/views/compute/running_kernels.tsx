import { untracked } from "@preact/signals";
import type { JSX } from "preact";
import { streamsOf } from "../../data/devices.ts";
import { trackLanes } from "../../data/spans.ts";
import { NoRows } from "../../parts/absences.tsx";
import { KernelName } from "../../parts/kernels.tsx";
import { visitKernel } from "../../state/focus.ts";
import { pulse } from "../../state/session.ts";
import { cursor, isFollowing, span, view, viewAt } from "../../state/viewport.ts";
import { drawSelection, timeAxis } from "../../time/axis.ts";
import { sliceAt } from "../../time/slices.ts";
import { OnTimeAxis, READOUT_PIXELS } from "../../time/time_chart.tsx";
import { WorkStrip } from "../../time/work_strip.tsx";
import { Card } from "../../widgets/card.tsx";
import { drawCursor } from "../../widgets/line_chart.tsx";
import type { Device, Track } from "../../wire/index.ts";

const MOST_STREAMS = 6;

const workOn = (stream: Track, pixels: number) => trackLanes.read(stream.id, pixels)?.work?.[0] ?? [];

export function RunningKernels({ device, height }: { device: Device; height: number }): JSX.Element {
  const streams = streamsOf(device).sort((a, b) => a.number - b.number);
  const strip = (pixels: number) => {
    const all = streams.map((stream) => ({ label: `Str. ${stream.number}`, slices: workOn(stream, pixels) }));
    const busiest = [...all].sort((a, b) => b.slices.length - a.slices.length).slice(0, MOST_STREAMS);
    return { x: timeAxis(viewAt(pixels)), lanes: all.filter((lane) => busiest.includes(lane)) };
  };
  const note = streams.length > MOST_STREAMS && `the busiest ${MOST_STREAMS} of ${streams.length} streams`;
  return (
    <Card title="Running kernels" note={note} span={6}>
      {streams.length === 0 ? (
        <NoRows of="kernels" />
      ) : (
        <>
          <Running streams={streams} />
          <OnTimeAxis>
            <WorkStrip
              label="Kernels and copies on each stream"
              strip={strip}
              height={height}
              onPick={(slice) => visitKernel(slice.text, slice.from)}
              decorate={(paper, box, x) => {
                drawSelection(paper, box, x);
                drawCursor(paper, box, x, cursor.value);
              }}
            />
          </OnTimeAxis>
        </>
      )}
    </Card>
  );
}

/** Names what ran at the cursor, or last. */
function Running({ streams }: { streams: readonly Track[] }): JSX.Element {
  void pulse.value;
  const at = cursor.value;
  const lanes = untracked(() => streams.map((stream) => workOn(stream, READOUT_PIXELS)));
  const found = lanes.flatMap((lane) =>
    at === null
      ? (lane.findLast(({ from }) => from < view.peek().to) ?? [])
      : (sliceAt(lane, at, span.peek() / 500) ?? []),
  );
  const latest = found.sort((a, b) => b.to - a.to)[0];
  return (
    <span class="legend one-line">
      {at !== null ? "At the cursor" : isFollowing.value ? "Latest" : "Last in view"}
      <b class="cut">{latest ? <KernelName name={latest.text} isWhole={latest.kind !== "kernel"} /> : "nothing"}</b>
    </span>
  );
}
