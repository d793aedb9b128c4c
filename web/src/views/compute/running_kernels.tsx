import { untracked } from "@preact/signals";
import type { JSX } from "preact";
import { streamsOf } from "../../data/devices.ts";
import { NoRows } from "../../parts/absences.tsx";
import { pulse } from "../../state/session.ts";
import { cursor, isFollowing, span, view } from "../../state/viewport.ts";
import { sliceAt } from "../../time/slices.ts";
import { MOST_STREAMS, StreamStrip, workOn } from "../../time/stream_strip.tsx";
import { READOUT_PIXELS } from "../../time/time_chart.tsx";
import { Card, Swatch } from "../../widgets/card.tsx";
import type { Device, Track } from "../../wire/index.ts";

export function RunningKernels({ device, height }: { device: Device; height: number }): JSX.Element {
  const streams = streamsOf(device);
  const note = streams.length > MOST_STREAMS && `the busiest ${MOST_STREAMS} of ${streams.length} streams`;
  return (
    <Card title="Running kernels" note={note} span={6}>
      {streams.length === 0 ? (
        <NoRows of="kernels" />
      ) : (
        <>
          <Running streams={streams} />
          <StreamStrip streams={streams} height={height} />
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
      <b class="cut">{latest ? [<Swatch key="colour" colour={latest.colour} />, latest.label] : "nothing"}</b>
    </span>
  );
}
